"""From a table's rows to items. `items.py` puts together what each of the others reads."""
