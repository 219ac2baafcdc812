//! Line plots in SVG.
