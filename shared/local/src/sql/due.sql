SELECT key, version, due_at, fields, body
FROM records INDEXED BY records_due
WHERE collection = ?1 AND key >= ?2 AND key < ?3 AND due_at <= ?5
ORDER BY due_at
LIMIT ?4
