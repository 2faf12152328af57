"""What any program needs: errors, files, tables, dates, random streams and signals."""
