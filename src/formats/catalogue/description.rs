//! A recording's catalogue record, and its fields by name.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

macro_rules! fields {
    ($($(#[$attribute:meta])* $field:ident, $variant:ident, $label:literal;)*) => {
        /// What a catalogue says about a recording, as it was typed.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Description {
            $($(#[$attribute])* pub $field: String,)*
            /// The heading and the cell of each other column that is filled, in order.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub other: Vec<(String, String)>,
        }

        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field {
            $($variant,)*
        }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in JSON, which is also a heading that a catalogue may give it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($field),)* }
            }

            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }
        }

        impl Description {
            pub fn field(&self, field: Field) -> &str {
                match field { $(Field::$variant => &self.$field,)* }
            }

            pub fn field_mut(&mut self, field: Field) -> &mut String {
                match field { $(Field::$variant => &mut self.$field,)* }
            }
        }
    };
}

fields! {
    identifier, Identifier, "Identifier";
    title, Title, "Title";
    speaker, Speaker, "Speaker";
    interviewer, Interviewer, "Interviewer";
    /// How many people are heard, interviewers included.
    #[serde(skip_serializing_if = "String::is_empty")]
    speaker_count, SpeakerCount, "Number of speakers";
    /// When it was recorded.
    date, Date, "Date recorded";
    place, Place, "Place";
    /// Separated by semicolons.
    subjects, Subjects, "Subjects";
    collection, Collection, "Collection";
    language, Language, "Language";
    description, Description, "Description";
    rights, Rights, "Rights";
    credit, Credit, "Credit";
    content_note, ContentNote, "Content note";
    contact, Contact, "Contact";
    clips, Clips, "Clips";
    /// When it was transferred to a file, which says nothing of when it was recorded.
    digitised, Digitised, "Date digitised";
    /// The identifier of the interview that it is a part of.
    #[serde(skip_serializing_if = "String::is_empty")]
    part_of, PartOf, "Part of";
    /// Its place among the parts, such as "2" or "Side B".
    #[serde(skip_serializing_if = "String::is_empty")]
    part, Part, "Part";
}

impl Description {
    /// Anything but a plain yes is a no.
    pub fn allows_clips(&self) -> bool {
        is_yes(&self.clips)
    }

    /// Other columns may hold private notes, unless they are among the `public` ones, and the numbers
    /// of a part and of speakers tell of what is closed.
    pub fn without_staff_fields(mut self, public: &[String]) -> Self {
        self.other.retain(|(heading, _)| public.contains(heading));
        Self { part_of: String::new(), part: String::new(), speaker_count: String::new(), ..self }
    }
}

/// Anything but a whole number says nothing.
pub fn speaker_count(cell: &str) -> Option<NonZeroUsize> {
    cell.trim().trim_end_matches(".0").parse().ok()
}

/// The names in a cell that holds several.
pub fn listed(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([';', '|']).map(str::trim).filter(|name| !name.is_empty())
}

pub(super) fn is_yes(cell: &str) -> bool {
    ["yes", "y", "true", "1", "allowed"].contains(&cell.to_lowercase().as_str())
}

/// One of a record's fields, or another column by its heading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Column {
    Known(Field),
    Other(String),
}

impl Column {
    pub fn label(&self) -> &str {
        match self {
            Self::Known(field) => field.label(),
            Self::Other(heading) => heading,
        }
    }
}

impl Description {
    pub fn get(&self, column: &Column) -> &str {
        match column {
            Column::Known(field) => self.field(*field),
            Column::Other(wanted) => {
                self.other.iter().find(|(heading, _)| heading == wanted).map_or("", |(_, v)| v)
            }
        }
    }

    pub fn set(&mut self, column: &Column, value: &str) {
        match column {
            Column::Known(field) => value.clone_into(self.field_mut(*field)),
            Column::Other(wanted) => {
                match self.other.iter_mut().find(|(heading, _)| heading == wanted) {
                    Some((_, cell)) => value.clone_into(cell),
                    None => self.other.push((wanted.clone(), value.into())),
                }
                self.other.retain(|(_, cell)| !cell.is_empty());
            }
        }
    }

    /// Every field, and then the other columns that it has.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        let other = self.other.iter().map(|(heading, _)| Column::Other(heading.clone()));
        Field::ALL.iter().copied().map(Column::Known).chain(other)
    }

    /// Takes from `other` whatever is empty here.
    pub fn fill_from(&mut self, other: &Self) {
        for column in other.columns() {
            if self.get(&column).is_empty() {
                self.set(&column, other.get(&column));
            }
        }
    }
}
