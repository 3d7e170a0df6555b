"""Tables, migrations and the named operations that change them."""
