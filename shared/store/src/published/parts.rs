//! Cutting a record down to what one MongoDB document can hold.

use codewake_contracts::records::{Part, Piece};
use serde::Serialize;
use serde_json::Value;

/// A quarter of MongoDB's limit. A part can be twice this, since its last row may be as large again.
const PART_BYTES: usize = 4 << 20;

/// What BSON adds to a value: a type, a length, and the name that a list gives to a row.
const OVERHEAD: usize = 20;

/// A record and the parts that it sheds, each as JSON.
pub(super) struct Cut {
    pub whole: Vec<u8>,
    pub parts: Vec<Vec<u8>>,
}

pub(super) fn cut(content: &impl Serialize) -> serde_json::Result<Cut> {
    // A tree of values costs several times as much as the text, and few records need one.
    let whole = serde_json::to_vec(content)?;
    if size_at_most(&whole) <= PART_BYTES {
        let parts = Vec::new();
        return Ok(Cut { whole, parts });
    }

    let mut value = serde_json::from_slice(&whole)?;
    let parts = shed(&mut value, &[], PART_BYTES);
    Ok(Cut {
        whole: serde_json::to_vec(&value)?,
        parts: parts
            .iter()
            .map(serde_json::to_vec)
            .collect::<Result<_, _>>()?,
    })
}

/// No less than the [`size`] of what `json` holds, since a comma or a bracket opens each inner value.
fn size_at_most(json: &[u8]) -> usize {
    let inner = memchr::memchr3_iter(b',', b'[', b'{', json).count();
    json.len() + (1 + inner) * OVERHEAD
}

/// About its size as BSON, and no less.
fn size(value: &Value) -> usize {
    OVERHEAD
        + match value {
            Value::String(text) => text.len(),
            Value::Array(rows) => rows.iter().map(size).sum(),
            Value::Object(fields) => (fields.iter())
                .map(|(name, value)| name.len() + size(value))
                .sum(),
            _ => 0,
        }
}

/// Moves lists and texts out of `value` until it is no larger than `limit`, the largest first.
fn shed(value: &mut Value, path: &[Value], limit: usize) -> Vec<Part> {
    let part = |piece| Part {
        path: path.to_vec(),
        piece,
    };
    let below = |step: Value| [path, &[step]].concat();
    let mut excess = size(value).saturating_sub(limit);
    let mut parts = Vec::new();

    match value {
        _ if excess == 0 => {}
        Value::Object(fields) => {
            let mut fields: Vec<_> = (fields.iter_mut())
                .map(|(name, value)| (size(value), name, value))
                .collect();
            fields.sort_by_key(|&(bytes, ..)| std::cmp::Reverse(bytes));

            for (bytes, name, value) in fields {
                parts.extend(shed(
                    value,
                    &below(name.as_str().into()),
                    bytes.saturating_sub(excess),
                ));
                excess = excess.saturating_sub(bytes - size(value));
            }
        }
        Value::Array(rows) => {
            let (mut batch, mut bytes, mut of_rows) = (Vec::new(), 0, Vec::new());
            for (position, mut row) in rows.drain(..).enumerate() {
                of_rows.extend(shed(&mut row, &below(position.into()), PART_BYTES));
                bytes += size(&row);
                batch.push(row);
                if bytes >= PART_BYTES {
                    parts.push(part(Piece::Rows(std::mem::take(&mut batch))));
                    bytes = 0;
                }
            }
            parts.extend((!batch.is_empty()).then(|| part(Piece::Rows(batch))));
            parts.extend(of_rows);
        }
        Value::String(text) => {
            let mut rest = text.as_str();
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
                parts.push(part(Piece::Text(piece.to_owned())));
            }
            text.clear();
        }
        _ => {}
    }
    parts
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn append(record: &mut Value, part: Part) {
        let target = part
            .path
            .iter()
            .fold(record, |value, step| match step.as_u64() {
                Some(position) => &mut value[position as usize],
                None => &mut value[step.as_str().unwrap()],
            });
        match (target, part.piece) {
            (Value::Array(rows), Piece::Rows(more)) => rows.extend(more),
            (Value::String(text), Piece::Text(more)) => text.push_str(&more),
            (target, _) => panic!("nothing can be appended to {target}"),
        }
    }

    #[test]
    fn a_record_that_is_small_as_text_and_large_as_bson_is_cut() {
        let record = |rows: usize| json!({ "lines": vec![1; rows] });

        let Cut { whole, parts } = cut(&record(PART_BYTES / 10)).unwrap();
        assert_eq!((&*whole, parts.len()), (&br#"{"lines":[]}"#[..], 2));

        let Cut { whole, parts } = cut(&record(2)).unwrap();
        assert_eq!((&*whole, parts.len()), (&br#"{"lines":[1,1]}"#[..], 0));
    }

    #[test]
    fn large_lists_texts_and_rows_come_back_whole_from_small_parts() {
        let long = "é".repeat(PART_BYTES + 1);
        let rows = vec!["x".repeat(PART_BYTES / 10); 25];
        let whole = json!({ "id": "kept", "nodes": { "added": rows }, "sections": [{ "text": "short" }, { "text": long }] });

        let mut record = whole.clone();
        let parts = shed(&mut record, &[], PART_BYTES);
        assert_eq!(
            record,
            json!({ "id": "kept", "nodes": { "added": [] }, "sections": [] })
        );

        for part in parts {
            assert!(size(&json!(part)) < 3 * PART_BYTES);
            append(&mut record, part);
        }
        assert!(record == whole);
    }
}
