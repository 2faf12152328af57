"""Who keeps the bookings: nobody, a function, a backend or the server's ledger."""
