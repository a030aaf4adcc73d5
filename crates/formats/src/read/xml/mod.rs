//! The XML of PubMed and of EndNote, a record at a time.
//!
//! No entity but XML's own is ever expanded, and no DTD is fetched.

mod element;
mod endnote;
mod pubmed;

use super::citations::Citations;
use super::{Input, Reading};
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use element::{Element, Node};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use std::io::{BufReader, Read, Take};

const OTHER_XML: &str = "the file is a web page, or XML of neither PubMed nor EndNote; \
    export the records as RIS or CSV, or save the table as .xlsx";

type Reader = quick_xml::Reader<Take<BufReader<Box<dyn Read>>>>;

pub(super) fn read(input: Input, reading: &Reading) -> Result<Sheet> {
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(legacy_encoding(input.start()))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input.into_stream());
    let stream: Box<dyn Read> = Box::new(decoded);
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(stream).take(RECORD));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;

    let (mut citations, mut document) = (Citations::new(&reading.source)?, Document::default());
    let mut outcome = document.read(&mut reader, &mut citations);
    if reader.get_ref().limit() == 0 {
        outcome = Err(anyhow::anyhow!("it is longer than the limit of {} MiB", RECORD >> 20));
    }
    let name = &reading.source.name;
    if document.has_root {
        outcome.with_context(|| format!("{name}, record {}", citations.sheet.rows + 1))?;
    } else {
        outcome.context(name.clone())?;
    }
    Ok(citations.sheet)
}

/// The bytes of one record. PubMed's largest have thousands of authors.
const RECORD: u64 = limits::LINE as u64;

/// The encoding that the declaration names, unless a byte order mark or UTF-8 makes that needless.
fn legacy_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let declaration = start.split(|&byte| byte == b'>').next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let named = Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes())?;
    (named.is_ascii_compatible() && named != encoding_rs::UTF_8).then_some(named)
}

#[derive(Default)]
struct Document {
    /// Whether a root that holds records has been met.
    has_root: bool,
    depth: usize,
    /// The record that is being read, and the elements that are open inside it.
    open: Vec<Node>,
    text: String,
}

impl Document {
    fn read(&mut self, reader: &mut Reader, citations: &mut Citations) -> Result<()> {
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).context("the XML is damaged")? {
                Event::Start(start) => self.start(&start)?,
                Event::End(_) => {
                    if let Some(record) = self.end() {
                        add(Element { node: &record, all_text: &self.text }, citations)?;
                        reader.get_mut().set_limit(RECORD);
                    }
                }
                Event::Text(text) => self.text += &text,
                Event::CData(text) => self.text += &text,
                Event::GeneralRef(reference) => self.reference(&reference),
                Event::DocType(declaration) => ensure!(
                    !declaration.contains("<!ENTITY"),
                    "the XML declares entities of its own, which are not expanded"
                ),
                Event::Eof if self.depth > 0 => bail!("the file is cut short"),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn start(&mut self, start: &BytesStart) -> Result<()> {
        let name = start.local_name().into_inner();
        let is_record = matches!(name, "record" | "PubmedArticle" | "PubmedBookArticle");
        if self.depth == 0 {
            let is_root = matches!(name, "xml" | "records" | "PubmedArticleSet" | "PubmedArticle");
            ensure!(is_root, OTHER_XML);
            self.has_root = true;
        }
        self.depth += 1;
        limits::check_nesting(self.depth)?;
        if self.open.is_empty() {
            self.text.clear();
            if !is_record {
                return Ok(());
            }
        }
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.context("the XML is damaged")?;
            let key = attribute.key.into_inner();
            if pubmed::ATTRIBUTES.contains(&key) || key == "name" {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
                attributes.push((key.to_owned(), value.into_owned()));
            }
        }
        let text = self.text.len()..self.text.len();
        self.open.push(Node { name: name.to_owned(), attributes, children: Vec::new(), text });
        Ok(())
    }

    /// Closes an element, and returns it if it is a record.
    fn end(&mut self) -> Option<Node> {
        self.depth = self.depth.saturating_sub(1);
        let mut node = self.open.pop()?;
        node.text.end = self.text.len();
        let Some(parent) = self.open.last_mut() else { return Some(node) };
        parent.children.push(node);
        None
    }

    /// One that XML does not define stays as it is written.
    fn reference(&mut self, reference: &BytesRef) {
        if let Ok(Some(letter)) = reference.resolve_char_ref() {
            self.text.push(letter);
        } else if let Some(text) = resolve_xml_entity(reference) {
            self.text += text;
        } else {
            self.text.extend(["&", reference, ";"]);
        }
    }
}

fn add(record: Element, citations: &mut Citations) -> Result<()> {
    if record.name() == "record" {
        ensure!(endnote::is_record(record), OTHER_XML);
        endnote::add(record, citations)?;
    } else {
        pubmed::add(record, citations)?;
    }
    citations.end_record(citations.sheet.rows as u32 + 1)
}
