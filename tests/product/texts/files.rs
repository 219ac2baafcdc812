//! Writing small documents and archives of each kind.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(content.as_ref()).unwrap();
    packer.finish().unwrap()
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, content.as_bytes()).unwrap();
    }
    gzip(tar.into_inner().unwrap())
}

pub fn docx(body: &str) -> Vec<u8> {
    let rels = r#"<Relationships><Relationship Target="/word/main.xml" Type=
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>
        </Relationships>"#;
    let main = format!("<w:document><w:body>{body}</w:body></w:document>");
    zip(&[("_rels/.rels", rels), ("word/main.xml", &main)])
}

/// The chapters are stored in the opposite order to that of reading.
pub fn epub(first: &str, second: &str) -> Vec<u8> {
    let container =
        r#"<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>"#;
    let contents = r#"<package><metadata><dc:title>Tides</dc:title><dc:date>2019</dc:date></metadata>
        <manifest><item id="b" href="../b.xhtml" media-type="application/xhtml+xml"/>
        <item id="a" href="part%20one.xhtml" media-type="application/xhtml+xml"/></manifest>
        <spine><itemref idref="a"/><itemref idref="b"/></spine></package>"#;
    let page =
        |text| format!("<html><head><title/><script/></head><body><p>{text}</p></body></html>");
    zip(&[
        ("META-INF/container.xml", container),
        ("b.xhtml", &page(second)),
        ("book/part one.xhtml", &page(first)),
        ("book/all.opf", contents),
    ])
}

/// A page for each string of text operators, in ten-point Helvetica.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 595 842] >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".into(),
    ];
    for page in pages {
        let (content, next) = (format!("BT /F 10 Tf 12 TL 50 800 Td {page} ET"), objects.len() + 2);
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {next} 0 R >>"
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let size = objects.len() + 1;
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer =
        format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    (file + &table + &trailer).into()
}
