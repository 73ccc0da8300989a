"""Reports: one HTML page with no script and no outside resource, for screen, paper and notebook.

The modules here say what a page holds, as `blocks`; the templates say how each block looks.
"""
