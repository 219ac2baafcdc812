//! Hearken as its users meet it, with the real model, ffmpeg, SQLite and a browser.
//! The tests in `shared` read data that is not part of the project, so they run only with `--ignored`.

mod access;
mod accounts;
mod audio;
mod browser;
mod combine;
mod correct;
mod eval;
mod export;
mod focus;
mod fuzz;
mod import;
mod ingest;
mod intake;
mod languages;
mod lasting;
mod learning;
mod listening;
mod lm;
mod meaning;
mod members;
mod model;
mod recognisers;
mod restricted;
mod running;
mod search;
mod shared;
mod site;
mod sound;
mod speakers;
mod support;
mod texts;
mod workers;
