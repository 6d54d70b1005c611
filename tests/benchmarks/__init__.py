"""Our speed beside other programs'. Each module with a function `rows` is one subject."""
