//! A restored backup gives visitors nothing that was closed after it was made.
