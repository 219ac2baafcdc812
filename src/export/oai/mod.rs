//! OAI-PMH 2.0. It offers the records that the public may see, whoever asks.

mod request;

use anyhow::Result;
use jiff::Timestamp;

use super::record::by_key;
use super::{Links, collection_key, dublin_core, pbcore};
use crate::archive::{Archive, FeedItem, Recording, Repository};
use crate::formats::xml_writer::{SCHEMA_INSTANCE, Xml};
use request::{Error, Request, TOKEN, bad_token, datestamp};

const NAMESPACE: &str = "http://www.openarchives.org/OAI/2.0/";
/// No host is part of an identifier, so that it stays the same when the archive moves.
const IDENTIFIER: &str = "urn:hearken:";
const PER_RESPONSE: u32 = 100;

struct Format {
    prefix: &'static str,
    schema: &'static str,
    namespace: &'static str,
    write: fn(&mut Xml, &Recording, &Repository, Option<Links>),
}

const FORMATS: [Format; 2] = [
    Format {
        prefix: "oai_dc",
        schema: dublin_core::SCHEMA,
        namespace: dublin_core::NAMESPACE,
        write: dublin_core::write,
    },
    Format {
        prefix: "pbcore",
        schema: pbcore::SCHEMA,
        namespace: pbcore::NAMESPACE,
        write: pbcore::write,
    },
];

/// The response to a request, or none while the archive has no name and address to give.
pub fn answer(
    archive: &Archive,
    links: Links,
    arguments: &[(String, String)],
) -> Result<Option<String>> {
    let repository = archive.repository()?;
    if !repository.can_be_harvested() {
        return Ok(None);
    }
    let mut xml = Xml::document();
    let location = format!("{NAMESPACE} {NAMESPACE}OAI-PMH.xsd");
    xml.open(
        "OAI-PMH",
        &[("xmlns", NAMESPACE), SCHEMA_INSTANCE, ("xsi:schemaLocation", &location)],
    );
    xml.leaf("responseDate", &[], &datestamp(Timestamp::now().as_second()));
    let request = Request::new(arguments);
    xml.leaf("request", request.as_ref().map_or(&[], |request| &request.arguments), &links.oai());
    let provider = Provider { archive, repository, links };
    let answered = request.map_err(Stop::Refused).and_then(|request| {
        let mut body = Xml::default();
        body.open(request.verb, &[]);
        archive.unchanging(|| Ok(provider.answer(&mut body, &request)))??;
        body.close(request.verb);
        Ok(body.take())
    });
    let body = match answered {
        Ok(body) => body,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Refused(Error(code, reason))) => {
            xml.leaf("error", &[("code", code)], &reason);
            String::new()
        }
    };
    Ok(Some(xml.take() + &body + "</OAI-PMH>\n"))
}

enum Stop {
    Refused(Error),
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

fn refuse<T>(code: &'static str, reason: &str) -> Result<T, Stop> {
    Err(Error(code, reason.into()).into())
}

fn format_called(prefix: &str) -> Result<&'static Format, Stop> {
    let format = FORMATS.iter().find(|format| format.prefix == prefix);
    format
        .map_or_else(|| refuse("cannotDisseminateFormat", "The formats are oai_dc and pbcore."), Ok)
}

struct Provider<'a> {
    archive: &'a Archive,
    repository: Repository,
    links: Links<'a>,
}

impl Provider<'_> {
    fn answer(&self, xml: &mut Xml, request: &Request) -> Result<(), Stop> {
        let item = request.get("identifier").map(|identifier| self.item(identifier)).transpose()?;
        match (request.verb, item) {
            ("Identify", _) => self.identify(xml)?,
            ("ListMetadataFormats", Some(FeedItem { recording: None, .. })) => {
                return refuse("noMetadataFormats", "That item has been withdrawn.");
            }
            ("ListMetadataFormats", _) => FORMATS.iter().for_each(|format| {
                xml.parent("metadataFormat", &[], |xml| {
                    xml.leaf("metadataPrefix", &[], format.prefix);
                    xml.leaf("schema", &[], format.schema);
                    xml.leaf("metadataNamespace", &[], format.namespace);
                })
            }),
            ("ListSets", _) if request.get(TOKEN).is_some() => return Err(bad_token().into()),
            ("ListSets", _) => self.sets(xml)?,
            (_, Some(item)) => self.record(xml, &item, format_called(&request.place()?.prefix)?),
            (_, None) => self.list(xml, request)?,
        }
        Ok(())
    }

    fn item(&self, identifier: &str) -> Result<FeedItem, Stop> {
        let item =
            self.archive.feed_item(identifier.strip_prefix(IDENTIFIER).unwrap_or_default())?;
        item.map_or_else(|| refuse("idDoesNotExist", "No item has that identifier."), Ok)
    }

    fn identify(&self, xml: &mut Xml) -> Result<()> {
        for (name, value) in [
            ("repositoryName", &*self.repository.name),
            ("baseURL", &self.links.oai()),
            ("protocolVersion", "2.0"),
            ("adminEmail", &self.repository.email),
            ("earliestDatestamp", &datestamp(self.archive.earliest_datestamp()?)),
            ("deletedRecord", "persistent"),
            ("granularity", "YYYY-MM-DDThh:mm:ssZ"),
        ] {
            xml.leaf(name, &[], value);
        }
        Ok(())
    }

    fn sets(&self, xml: &mut Xml) -> Result<(), Stop> {
        let collections = by_key(self.archive.feed_collections(false)?);
        if collections.is_empty() {
            return no_sets();
        }
        for (key, names) in collections {
            xml.parent("set", &[], |xml| {
                xml.leaf("setSpec", &[], &key);
                xml.leaf("setName", &[], &names[0]);
            });
        }
        Ok(())
    }

    fn list(&self, xml: &mut Xml, request: &Request) -> Result<(), Stop> {
        let (mut place, is_resumed) = (request.place()?, request.get(TOKEN).is_some());
        let format = format_called(&place.prefix)
            .map_err(|stop| if is_resumed { bad_token().into() } else { stop })?;
        if !place.set.is_empty() {
            let mut names = self.archive.feed_collections(true)?;
            if names.is_empty() {
                return no_sets();
            }
            names.retain(|name| collection_key(name) == place.set);
            place.harvest.collections = Some(names);
        }
        let mut items = self.archive.feed(&place.harvest, PER_RESPONSE + 1)?;
        let has_more = items.len() > PER_RESPONSE as usize;
        items.truncate(PER_RESPONSE as usize);
        let Some(last) = items.last() else {
            return refuse("noRecordsMatch", "No records match.");
        };
        for item in &items {
            if request.verb == "ListRecords" {
                self.record(xml, item, format)
            } else {
                header(xml, item)
            }
        }
        if has_more && !is_resumed {
            place.total = self.archive.feed_size(&place.harvest)?;
        }
        if has_more || is_resumed {
            let [size, cursor] = [place.total, place.cursor].map(|count| count.to_string());
            place.cursor = place.cursor.saturating_add(PER_RESPONSE);
            place.harvest.after.clone_from(&last.id);
            let token = if has_more { place.token() } else { String::new() };
            xml.leaf(TOKEN, &[("completeListSize", &size), ("cursor", &cursor)], &token);
        }
        Ok(())
    }

    fn record(&self, xml: &mut Xml, item: &FeedItem, format: &Format) {
        xml.parent("record", &[], |xml| {
            header(xml, item);
            if let Some(recording) = &item.recording {
                xml.parent("metadata", &[], |xml| {
                    (format.write)(xml, recording, &self.repository, Some(self.links))
                });
            }
        });
    }
}

fn no_sets() -> Result<(), Stop> {
    refuse("noSetHierarchy", "No recording is in a collection.")
}

fn header(xml: &mut Xml, FeedItem { id, changed_at, recording }: &FeedItem) {
    let status: &[_] = if recording.is_none() { &[("status", "deleted")] } else { &[] };
    xml.parent("header", status, |xml| {
        xml.leaf("identifier", &[], &format!("{IDENTIFIER}{id}"));
        xml.leaf("datestamp", &[], &datestamp(*changed_at));
        let collection = recording.as_ref().map(|recording| &recording.description.collection);
        if let Some(collection) = collection.filter(|name| !name.is_empty()) {
            xml.leaf("setSpec", &[], &collection_key(collection));
        }
    });
}
