"""The Fold workspace: from sequences to structures, parameters and figures.

`document` holds the sequences and makes every change undoable; `fold_queue` and `summaries` fill in what is
computed; `viewpoint` says what is on screen and marked; the panels show it, and change it through `editor`.
"""
