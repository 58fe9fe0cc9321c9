"""The steps from a saved file to candles: unpack, find the table, settle its formats, read and order the rows."""
