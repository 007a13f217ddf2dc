INSERT INTO records (collection, key, version, due_at, fields, body)
VALUES (?1, ?2, ?3, ?4, ?5, ?6)
ON CONFLICT (collection, key) DO UPDATE
SET version = ?3, due_at = ?4, fields = ?5, body = ?6
