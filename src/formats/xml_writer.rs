//! Writing XML that is well formed whatever text goes into it.

type Attributes<'a> = &'a [(&'a str, &'a str)];

pub const SCHEMA_INSTANCE: (&str, &str) =
    ("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");

/// Each element is on a line of its own, so it is not for text with elements among its words.
#[derive(Default)]
pub struct Xml(String);

impl Xml {
    pub fn document() -> Self {
        Self("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".into())
    }

    /// What has been written since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.0)
    }

    fn start(&mut self, name: &str, attributes: Attributes) {
        self.0.extend(["<", name]);
        for (name, value) in attributes {
            // A parser would turn these two into spaces.
            let value = escaped(value).replace('\n', "&#10;").replace('\t', "&#9;");
            self.0.extend([" ", name, "=\"", &value, "\""]);
        }
        self.0.push('>');
    }

    pub fn open(&mut self, name: &str, attributes: Attributes) {
        self.start(name, attributes);
        self.0.push('\n');
    }

    pub fn close(&mut self, name: &str) {
        self.0.extend(["</", name, ">\n"]);
    }

    pub fn parent(&mut self, name: &str, attributes: Attributes, children: impl FnOnce(&mut Self)) {
        self.open(name, attributes);
        children(self);
        self.close(name);
    }

    pub fn leaf(&mut self, name: &str, attributes: Attributes, text: &str) {
        self.start(name, attributes);
        self.0 += &escaped(text);
        self.close(name);
    }

    /// A leaf, unless there is no text for it.
    pub fn filled(&mut self, name: &str, attributes: Attributes, text: &str) {
        if !text.is_empty() {
            self.leaf(name, attributes, text);
        }
    }
}

/// XML 1.0 has no way to write most control characters, so they become spaces.
pub fn escaped(text: &str) -> String {
    let forbidden = |c: char| c < ' ' && !"\t\n\r".contains(c) || "\u{fffe}\u{ffff}".contains(c);
    quick_xml::escape::escape(text.replace(forbidden, " ")).into_owned()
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
}
