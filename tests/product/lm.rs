//! `hearken lm`
