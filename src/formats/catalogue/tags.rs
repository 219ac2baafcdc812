//! What a file's tags say. It is kept in staff columns, since its writer may never have meant it for the public.

use super::{Column, Description, Field};

const HEADINGS: [(Field, &str); 6] = [
    (Field::Title, "Title in the file"),
    (Field::Speaker, "Artist in the file"),
    (Field::Collection, "Album in the file"),
    (Field::Rights, "Copyright in the file"),
    (Field::Date, "Date in the file"),
    (Field::Digitised, "Transfer date in the file"),
];

impl Description {
    /// Moves the fields that tags can fill into their staff columns.
    pub fn into_staff_tags(mut self) -> Self {
        for (field, heading) in HEADINGS {
            let value = std::mem::take(self.field_mut(field));
            if !value.is_empty() {
                self.set(&Column::Other(heading.into()), &value);
            }
        }
        self
    }

    /// Moves them back, into the fields that are empty.
    pub fn with_tags(mut self) -> Self {
        let mut tags = Self::default();
        for (field, heading) in HEADINGS {
            let column = Column::Other(heading.into());
            self.get(&column).clone_into(tags.field_mut(field));
            self.set(&column, "");
        }
        self.fill_from_tags(&tags);
        self
    }

    pub fn fill_from_tags(&mut self, tags: &Self) {
        let year = tags.date.get(..4).filter(|_| self.date.is_empty());
        self.fill_from(tags);
        // Whoever makes a file often tags it with that day's date.
        if year.is_some_and(|year| self.digitised.contains(year)) {
            self.date.clear();
        }
    }
}
