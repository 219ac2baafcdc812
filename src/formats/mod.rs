//! How do other people's files look? Reading and writing them.

pub mod bag;
pub mod catalogue;
pub mod cells;
pub mod corpus;
pub mod document;
pub mod ohms_index;
pub mod passed_over;
pub mod plot;
pub mod rttm;
pub mod segments;
pub mod slide_times;
pub mod table;
pub mod transcript;
pub mod xml;
pub mod xml_writer;
