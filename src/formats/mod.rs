//! How do other people's files look? Reading and writing them.

pub mod bag;
pub mod catalogue;
pub mod cells;
pub mod document;
pub mod plot;
pub mod rttm;
pub mod segments;
pub mod table;
pub mod transcript;
pub mod xml;
pub mod xml_writer;
