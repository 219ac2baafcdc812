//! Writing XML that is well formed whatever text goes into it.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

type Attributes<'a> = &'a [(&'a str, &'a str)];

pub const SCHEMA_INSTANCE: (&str, &str) =
    ("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");

/// Each element is on a line of its own, so it is not for text with elements among its words.
pub struct Xml(Writer<Vec<u8>>);

impl Default for Xml {
    fn default() -> Self {
        Self(Writer::new(Vec::new()))
    }
}

impl Xml {
    pub fn document() -> Self {
        let mut xml = Self::default();
        xml.write_line(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        xml
    }

    /// What has been written since the last call.
    pub fn take(&mut self) -> String {
        String::from_utf8(std::mem::take(self.0.get_mut())).expect("only text was written")
    }

    fn write(&mut self, event: Event) {
        self.0.write_event(event).expect("writing to memory cannot fail");
    }

    fn write_line(&mut self, event: Event) {
        self.write(event);
        self.0.get_mut().push(b'\n');
    }

    pub fn open(&mut self, name: &str, attributes: Attributes) {
        self.write_line(start_tag(name, attributes));
    }

    pub fn close(&mut self, name: &str) {
        self.write_line(Event::End(BytesEnd::new(name)));
    }

    pub fn parent(&mut self, name: &str, attributes: Attributes, children: impl FnOnce(&mut Self)) {
        self.open(name, attributes);
        children(self);
        self.close(name);
    }

    pub fn leaf(&mut self, name: &str, attributes: Attributes, text: &str) {
        self.write(start_tag(name, attributes));
        self.write(Event::Text(BytesText::from_escaped(escaped(text))));
        self.close(name);
    }

    /// A leaf, unless there is no text for it.
    pub fn filled(&mut self, name: &str, attributes: Attributes, text: &str) {
        if !text.is_empty() {
            self.leaf(name, attributes, text);
        }
    }
}

fn start_tag<'a>(name: &'a str, attributes: Attributes) -> Event<'a> {
    let mut tag = BytesStart::new(name);
    for &(name, value) in attributes {
        tag.push_attribute((name, permitted(value).as_str()));
    }
    Event::Start(tag)
}

pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(permitted(text)).into_owned()
}

/// XML 1.0 has no way to write most control characters, and `quick-xml` lets them through.
fn permitted(text: &str) -> String {
    let forbidden = |c: char| c < ' ' && !"\t\n\r".contains(c) || "\u{fffe}\u{ffff}".contains(c);
    text.replace(forbidden, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let mut xml = Xml::default();
        xml.leaf("a", &[("b", "\"1\n2")], "<&]]>\u{0}\u{ffff}");
        assert_eq!(xml.take(), "<a b=\"&quot;1&#10;2\">&lt;&amp;]]&gt;  </a>\n");
    }

    #[test]
    fn white_space_in_an_attribute_survives_a_parser() {
        let mut xml = Xml::document();
        xml.parent("a", &[("b", "1\t2\r\n3\u{1}")], |xml| xml.filled("c", &[], ""));
        assert_eq!(
            xml.take(),
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<a b=\"1&#9;2&#13;&#10;3 \">\n</a>\n"
        );
    }
}
