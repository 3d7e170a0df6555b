"""The coder's panel: each tumour's fields, their evidence and the picker."""
