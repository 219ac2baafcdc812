//! Training and querying beside KenLM.

fn main() {}
