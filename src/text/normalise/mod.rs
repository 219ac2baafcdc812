//! One spelling for things that are said alike.
