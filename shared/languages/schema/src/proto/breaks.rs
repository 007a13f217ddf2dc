//! Compares the changed `.proto` files with what they were.

use std::collections::HashSet;

use codewake_contracts::graph::NodeKind;
use codewake_engine::FileChange;
use codewake_engine::graph::Symbol;
use codewake_engine::language::{ApiBreak, Findings, Inquiry, Rule};
use itertools::Itertools;

use super::side::{Declared, Side};
use super::{Contract, NAME, rules};
use crate::catalog::{Catalog, Detail};
use crate::session;

pub fn judge(files: &[&FileChange], inquiry: &Inquiry) -> Findings {
    // The engine says of a file that does not parse that it could not be judged.
    let files = files.iter().filter(|file| !file.is_unknown()).collect_vec();
    let old = (files.iter()).filter_map(|it| Some((it.path.as_str(), Catalog::of(&it.before)?)));
    let new = (files.iter()).filter_map(|it| Some((it.path.as_str(), Catalog::of(&it.after)?)));
    let mut judge = Judge {
        inquiry,
        before: Side::new(old.clone()),
        after: Side::new(new.clone()),
        findings: Findings::default(),
    };

    for file in &files {
        if let Some((old, new)) = Catalog::of(&file.before).zip(Catalog::of(&file.after)) {
            judge.file(&file.path, old, new);
        }
    }
    let mut renamed = HashSet::new();
    for old in old.flat_map(|(path, catalog)| Declared::all(path, catalog)) {
        renamed.extend(judge.old_entry(old).map(|new| (new.path, new.position)));
    }
    for new in new.flat_map(|(path, catalog)| Declared::all(path, catalog)) {
        if !renamed.contains(&(new.path, new.position)) {
            judge.new_entry(new);
        }
    }
    judge.findings
}

struct Judge<'a> {
    inquiry: &'a Inquiry<'a>,
    before: Side<'a>,
    after: Side<'a>,
    findings: Findings,
}

impl<'a> Judge<'a> {
    fn file(&mut self, path: &str, old: &Catalog, new: &Catalog) {
        let mut report = |rule, what: &str, was: Option<&str>, is: Option<&str>| {
            let node = self.inquiry.comparison.find_before(&Symbol::file_id(path));
            let shown = |value: Option<&str>| value.unwrap_or("nothing").to_owned();
            self.findings
                .breaks
                .extend(node.filter(|_| was != is).map(|node| ApiBreak {
                    node,
                    rule,
                    reason: format!(
                        "The {what} of {path} changed from {} to {}.",
                        shown(was),
                        shown(is)
                    ),
                    old: was.map(|value| format!("{what} {value}")),
                    new: is.map(|value| format!("{what} {value}")),
                    import_path: path.into(),
                }));
        };

        let [was, is] = [old, new].map(|it| Some(it.package.as_str()).filter(|it| !it.is_empty()));
        report(rules::PACKAGE_CHANGED, "package", was, is);
        // Setting an option for the first time is how a file takes up another language.
        if let (Detail::Protobuf(old), Detail::Protobuf(new)) = (&old.detail, &new.detail) {
            for (name, was) in old {
                let is = new.iter().find(|(other, _)| other == name);
                report(
                    rules::FILE_OPTION_CHANGED,
                    name,
                    Some(was),
                    is.map(|(_, it)| it.as_str()),
                );
            }
        }
    }

    /// Gives the entry that has taken its number under another name, if one has.
    fn old_entry(&mut self, old: Declared<'a>) -> Option<Declared<'a>> {
        if let Some(new) = self.after.namesake(old) {
            self.compare(old, new);
            return None;
        }
        let holder = match old.parent() {
            // What went with its parent needs no word of its own.
            Some(parent) => Some(self.after.namesake(parent)?),
            None => None,
        };

        let heir = holder.and_then(|it| self.after.with_number_of(old, it.path));
        let heir = heir.filter(|&it| self.before.namesake(it).is_none());
        let name = &old.entry().name;
        let is_value = matches!(old.entry().contract, Some(Contract::Value(_)));
        if let Some(new) = heir {
            let rule = if is_value {
                rules::VALUE_RENAMED
            } else {
                rules::FIELD_RENAMED
            };
            let reason = format!("The number of {name} now belongs to {}.", new.entry().name);
            self.report(rule, old, Some(new), reason);
            self.compare(old, new);
            return heir;
        }

        let rule = match old.entry().kind {
            NodeKind::Struct => rules::MESSAGE_REMOVED,
            NodeKind::Enum => rules::ENUM_REMOVED,
            NodeKind::Interface => rules::SERVICE_REMOVED,
            NodeKind::Method => rules::RPC_REMOVED,
            _ if is_value => rules::VALUE_REMOVED,
            _ => rules::FIELD_REMOVED,
        };
        let reason = match holder.zip(old.number()) {
            Some((holder, number)) if holder.reserves(number) => {
                format!(
                    "{name} was removed. Its number is reserved, so only generated code breaks."
                )
            }
            Some((_, number)) => {
                format!("{name} was removed, and its number {number} is not reserved.")
            }
            None => format!("{name} was removed."),
        };
        self.report(rule, old, None, reason);
        None
    }

    fn new_entry(&mut self, new: Declared<'a>) {
        let holder = new.parent().and_then(|parent| self.before.namesake(parent));
        let is_added = self.before.namesake(new).is_none();
        if is_added {
            self.findings.grown.push(new.path.into());
        }
        let Some((holder, number)) = holder.zip(new.number()) else {
            return;
        };

        let name = &new.entry().name;
        if holder.reserves(number) {
            let reason = format!("{name} takes the number {number}, which was reserved.");
            self.report(rules::RESERVED_NUMBER_REUSED, holder, Some(new), reason);
        }
        if is_added
            && matches!(&new.entry().contract, Some(Contract::Field(it)) if it.label == "required")
        {
            let reason = format!("Old messages lack the required field {name}.");
            self.report(rules::REQUIRED_FIELD_ADDED, holder, Some(new), reason);
        }
    }

    fn compare(&mut self, old: Declared<'a>, new: Declared<'a>) {
        let name = &old.entry().name;
        let mut differ = |rule, what: &str, was: &str, is: &str| {
            if !is_same(was, is) {
                let [was, is] = [was, is].map(|it| if it.is_empty() { "none" } else { it });
                self.report(
                    rule,
                    old,
                    Some(new),
                    format!("The {what} of {name} changed from {was} to {is}."),
                );
            }
        };

        match (&old.entry().contract, &new.entry().contract) {
            (Some(Contract::Field(was)), Some(Contract::Field(is))) => {
                let [old_oneof, new_oneof] = [was, is].map(|it| it.oneof.as_deref().unwrap_or(""));
                differ(
                    rules::FIELD_NUMBER_CHANGED,
                    "number",
                    &was.number.to_string(),
                    &is.number.to_string(),
                );
                differ(
                    rules::FIELD_TYPE_CHANGED,
                    "type",
                    &was.type_name,
                    &is.type_name,
                );
                differ(rules::FIELD_ONEOF_CHANGED, "oneof", old_oneof, new_oneof);
                if old_oneof == new_oneof {
                    differ(rules::FIELD_LABEL_CHANGED, "label", &was.label, &is.label);
                }
                if old.entry().name == new.entry().name {
                    differ(
                        rules::FIELD_JSON_NAME_CHANGED,
                        "JSON name",
                        &was.json_name,
                        &is.json_name,
                    );
                }
            }
            (Some(Contract::Value(was)), Some(Contract::Value(is))) => {
                differ(
                    rules::VALUE_NUMBER_CHANGED,
                    "number",
                    &was.to_string(),
                    &is.to_string(),
                );
            }
            (
                Some(Contract::Rpc { request, response }),
                Some(Contract::Rpc {
                    request: new_request,
                    response: new_response,
                }),
            ) => {
                differ(rules::RPC_TYPE_CHANGED, "request", request, new_request);
                differ(rules::RPC_TYPE_CHANGED, "response", response, new_response);
            }
            _ => {}
        }
    }

    fn report(&mut self, rule: Rule, old: Declared, new: Option<Declared>, reason: String) {
        let id = session::id(NAME.id, old.path, old.entry());
        let node = self.inquiry.comparison.find_before(&id);
        self.findings.breaks.extend(node.map(|node| ApiBreak {
            node,
            rule,
            reason,
            old: Some(old.entry().signature.to_string()),
            new: new.map(|new| new.entry().signature.to_string()),
            import_path: old.path.into(),
        }));
    }
}

/// Equal, or one type of another package, written with more or less of that package's name.
fn is_same(left: &str, right: &str) -> bool {
    let abbreviates = |short: &str, long: &str| {
        let is_qualified = short.contains('.') && short.starts_with(char::is_lowercase);
        is_qualified && long.strip_suffix(short).is_some_and(|it| it.ends_with('.'))
    };
    left == right || abbreviates(left, right) || abbreviates(right, left)
}
