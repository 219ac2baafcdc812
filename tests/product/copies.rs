//! Another format, transfer or excerpt of a restricted recording is restricted too.
