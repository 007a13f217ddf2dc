//! From a `.proto` file to its catalog.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use codewake_contracts::graph::NodeKind;
use codewake_engine::facts::{Facts, Gaps, ProblemKind};
use codewake_engine::graph::Hashes;
use itertools::Itertools;
use prost_types::field_descriptor_proto::Label;
use prost_types::source_code_info::Location;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    ServiceDescriptorProto,
};
use smol_str::SmolStr;

use super::names::{Types, dotted, lower_camel_case};
use super::{Contract, Field};
use crate::catalog::{Catalog, Detail, Entry, hash};

/// The file options that say what generated code is called, or where it goes.
const PLACING_OPTIONS: [&str; 9] = [
    "csharp_namespace",
    "go_package",
    "java_multiple_files",
    "java_outer_classname",
    "java_package",
    "objc_class_prefix",
    "php_namespace",
    "ruby_package",
    "swift_prefix",
];

/// The numbers by which `descriptor.proto` leads to a declaration's place in the source.
mod tag {
    pub const FILE_MESSAGES: i32 = 4;
    pub const FILE_ENUMS: i32 = 5;
    pub const FILE_SERVICES: i32 = 6;
    pub const FILE_EXTENSIONS: i32 = 7;
    /// A message's fields, an enum's values, a service's methods.
    pub const MEMBERS: i32 = 2;
    pub const NESTED_MESSAGES: i32 = 3;
    pub const NESTED_ENUMS: i32 = 4;
    pub const NESTED_EXTENSIONS: i32 = 6;
}

pub fn read(text: &str) -> Facts {
    let source = as_proto3(text);
    let file = match protox_parse::parse("", &source) {
        Ok(file) => file,
        Err(error) => {
            let before = source
                .bytes()
                .take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            return Catalog::unread(text, ProblemKind::Syntax, line as u32, error.to_string());
        }
    };

    let locations = file.source_code_info.iter().flat_map(|it| &it.location);
    let mut reader = Reader {
        file: &file,
        locations: locations.map(|it| (it.path.as_slice(), it)).collect(),
        types: Types::of(&file),
        names: HashSet::new(),
        entries: Vec::new(),
    };
    let root = Site::default();
    reader.messages(&root, tag::FILE_MESSAGES, &file.message_type);
    reader.enumerations(&root, tag::FILE_ENUMS, &file.enum_type);
    reader.extensions(&root, tag::FILE_EXTENSIONS, &file.extension);
    for (number, service) in file.service.iter().enumerate() {
        reader.service(
            root.child(tag::FILE_SERVICES, number, service.name()),
            service,
        );
    }

    let catalog = Catalog {
        package: file.package().into(),
        hashes: Hashes {
            header: digest(&(&file.package, &file.dependency, &file.options)),
            ..Hashes::default()
        },
        entries: reader.entries,
        detail: Detail::Protobuf(placing_options(&file)),
        ..Catalog::new(text)
    };
    Facts::code(catalog, Gaps::default())
}

/// The parser knows no editions, whose declarations are written as those of proto3 are.
fn as_proto3(text: &str) -> Cow<'_, str> {
    let is_edition = |line: &&str| {
        let rest = line.trim_start().strip_prefix("edition");
        rest.is_some_and(|rest| rest.trim_start().starts_with('='))
    };
    match text
        .lines()
        .find(is_edition)
        .and_then(|line| line.split(';').next())
    {
        Some(edition) => text.replacen(edition, r#"syntax = "proto3""#, 1).into(),
        None => text.into(),
    }
}

fn placing_options(file: &FileDescriptorProto) -> Vec<(SmolStr, String)> {
    let options = file.options.iter().flat_map(|it| &it.uninterpreted_option);
    let placing = options.filter_map(|option| {
        let name = option.name.first()?.name_part.as_str();
        let value = String::from_utf8_lossy(option.string_value()) + option.identifier_value();
        PLACING_OPTIONS
            .contains(&name)
            .then(|| (name.into(), value.into()))
    });
    placing.collect()
}

/// Where a declaration is.
#[derive(Default)]
struct Site {
    path: Vec<i32>,
    name: String,
    parent: Option<usize>,
    /// Its own entry, once it has one.
    entry: Option<usize>,
}

impl Site {
    fn child(&self, tag: i32, number: usize, name: &str) -> Self {
        Self {
            path: [&self.path[..], &[tag, number as i32]].concat(),
            name: dotted(&self.name, name),
            parent: self.entry,
            entry: None,
        }
    }

    fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

/// What a declaration says, wherever it is.
struct Declaration {
    kind: NodeKind,
    signature: String,
    header_hash: u64,
    body_hash: u64,
    contract: Contract,
}

/// It recurses once for each level of messages, of which the parser allows 31.
struct Reader<'a> {
    file: &'a FileDescriptorProto,
    locations: HashMap<&'a [i32], &'a Location>,
    types: Types<'a>,
    names: HashSet<String>,
    entries: Vec<Entry>,
}

impl Reader<'_> {
    fn messages(&mut self, site: &Site, tag: i32, messages: &[DescriptorProto]) {
        for (number, message) in messages.iter().enumerate().filter(|(_, it)| !is_map(it)) {
            self.message(site.child(tag, number, message.name()), message);
        }
    }

    fn message(&mut self, mut site: Site, message: &DescriptorProto) {
        let reserved = message
            .reserved_range
            .iter()
            .map(|it| it.start()..=it.end() - 1);
        let contract = Contract::Numbering(reserved.collect());
        let declaration = Declaration {
            kind: NodeKind::Struct,
            signature: format!("message {}", message.name()),
            header_hash: 0,
            body_hash: digest(&(&message.options, &message.reserved_name, &contract)),
            contract,
        };
        self.add(&mut site, declaration);

        for (number, field) in message.field.iter().enumerate() {
            self.field(
                site.child(tag::MEMBERS, number, field.name()),
                field,
                Some(message),
            );
        }
        self.extensions(&site, tag::NESTED_EXTENSIONS, &message.extension);
        self.messages(&site, tag::NESTED_MESSAGES, &message.nested_type);
        self.enumerations(&site, tag::NESTED_ENUMS, &message.enum_type);
    }

    fn extensions(&mut self, site: &Site, tag: i32, fields: &[FieldDescriptorProto]) {
        for (number, field) in fields.iter().enumerate() {
            self.field(site.child(tag, number, field.name()), field, None);
        }
    }

    fn field(
        &mut self,
        mut site: Site,
        field: &FieldDescriptorProto,
        message: Option<&DescriptorProto>,
    ) {
        let mut nested = message.iter().flat_map(|it| &it.nested_type);
        let map = nested.find(|it| is_map(it) && it.name() == field.type_name());
        let oneof = field.oneof_index.filter(|_| !field.proto3_optional());
        let oneof = oneof.and_then(|index| message?.oneof_decl.get(index as usize));
        let has_presence = field.proto3_optional() || self.file.syntax() != "proto3";

        let type_of = |field| self.types.field_type(&site.name, field);
        let contract = Field {
            number: field.number(),
            type_name: match map {
                Some(map) => format!("map<{}>", map.field.iter().map(type_of).join(", ")),
                None => type_of(field),
            },
            label: String::from(match field.label() {
                _ if map.is_some() || oneof.is_some() => "",
                Label::Repeated => "repeated",
                Label::Required => "required",
                Label::Optional if has_presence => "optional",
                Label::Optional => "",
            }),
            oneof: oneof.map(|oneof| oneof.name().to_owned()),
            json_name: (field.json_name.clone()).unwrap_or_else(|| lower_camel_case(field.name())),
        };

        let Field {
            label,
            type_name,
            number,
            oneof,
            ..
        } = &contract;
        let signature = format!("{label} {type_name} {} = {number}", field.name());
        let declaration = Declaration {
            kind: NodeKind::Field,
            signature: signature.trim_start().to_owned(),
            header_hash: digest(&(label, type_name, number, oneof, &field.extendee)),
            body_hash: digest(&(&field.options, &field.default_value, &field.json_name)),
            contract: Contract::Field(contract),
        };
        self.add(&mut site, declaration);
    }

    fn enumerations(&mut self, site: &Site, tag: i32, enums: &[EnumDescriptorProto]) {
        for (number, declared) in enums.iter().enumerate() {
            self.enumeration(site.child(tag, number, declared.name()), declared);
        }
    }

    fn enumeration(&mut self, mut site: Site, declared: &EnumDescriptorProto) {
        let reserved = declared
            .reserved_range
            .iter()
            .map(|it| it.start()..=it.end());
        let contract = Contract::Numbering(reserved.collect());
        let declaration = Declaration {
            kind: NodeKind::Enum,
            signature: format!("enum {}", declared.name()),
            header_hash: 0,
            body_hash: digest(&(&declared.options, &declared.reserved_name, &contract)),
            contract,
        };
        self.add(&mut site, declaration);

        for (position, value) in declared.value.iter().enumerate() {
            let mut site = site.child(tag::MEMBERS, position, value.name());
            let declaration = Declaration {
                kind: NodeKind::Field,
                signature: format!("{} = {}", value.name(), value.number()),
                header_hash: digest(&value.number),
                body_hash: digest(&value.options),
                contract: Contract::Value(value.number()),
            };
            self.add(&mut site, declaration);
        }
    }

    fn service(&mut self, mut site: Site, service: &ServiceDescriptorProto) {
        let declaration = Declaration {
            kind: NodeKind::Interface,
            signature: format!("service {}", service.name()),
            header_hash: 0,
            body_hash: digest(&service.options),
            contract: Contract::Service,
        };
        self.add(&mut site, declaration);

        for (number, method) in service.method.iter().enumerate() {
            let side = |streams: bool, name| {
                let stream = if streams { "stream " } else { "" };
                format!("{stream}{}", self.types.full_name("", name))
            };
            let request = side(method.client_streaming(), method.input_type());
            let response = side(method.server_streaming(), method.output_type());

            let mut site = site.child(tag::MEMBERS, number, method.name());
            let declaration = Declaration {
                kind: NodeKind::Method,
                signature: format!("rpc {}({request}) returns ({response})", method.name()),
                header_hash: digest(&(&request, &response)),
                body_hash: digest(&method.options),
                contract: Contract::Rpc { request, response },
            };
            self.add(&mut site, declaration);
        }
    }

    fn add(&mut self, site: &mut Site, declaration: Declaration) {
        // The parser leaves it to the compiler to refuse a name that is declared twice.
        if !self.names.insert(site.name.clone()) {
            site.entry = site.parent;
            return;
        }
        let nowhere = Location::default();
        let location = self
            .locations
            .get(&site.path[..])
            .copied()
            .unwrap_or(&nowhere);
        let (start_line, end_line) = match location.span[..] {
            [start, _, end, _] => (start as u32 + 1, end as u32 + 1),
            [line, ..] => (line as u32 + 1, line as u32 + 1),
            [] => (1, 1),
        };
        let (above, beside) = (location.leading_comments(), location.trailing_comments());
        let words = above.split_whitespace().chain(beside.split_whitespace());

        site.entry = Some(self.entries.len());
        self.entries.push(Entry {
            kind: declaration.kind,
            name: site.name.as_str().into(),
            parent: site.parent,
            signature: declaration.signature.into(),
            doc_line: start_line
                .saturating_sub(above.lines().count() as u32)
                .max(1),
            start_line,
            end_line,
            hashes: Hashes {
                header: declaration.header_hash,
                body: declaration.body_hash,
                comment: hash(words.filter(|word| *word != site.short_name())),
            },
            contract: Some(declaration.contract),
        });
    }
}

fn is_map(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|it| it.map_entry())
}

/// Descriptors hold no positions, so equal declarations print alike.
fn digest(value: &impl Debug) -> u64 {
    hash([format!("{value:?}")])
}
