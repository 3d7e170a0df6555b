"""Small PDFs for the workflows' tests."""

import pymupdf


def page_of(name, number, finding="Invasive ductal carcinoma, 1.8 cm."):
    return (
        f"GENERAL HOSPITAL\nPatient: {name}\nMRN: {number}\n\nFINAL DIAGNOSIS:\n"
        f"Left breast, lumpectomy:\n{finding}\nThe margins are clear of tumour.\n"
    )


def write_pdf(path, pages, scanned=False, **options):
    document = pymupdf.open()
    for text in pages:
        page = document.new_page(width=420, height=240)
        page.insert_text((30, 40), text, fontsize=12)
        if scanned:
            image = page.get_pixmap(dpi=200, colorspace="gray")
            document.delete_page(-1)
            document.new_page(width=420, height=240).insert_image((0, 0, 420, 240), pixmap=image)
    document.save(path, deflate=True, **options)
    return path
