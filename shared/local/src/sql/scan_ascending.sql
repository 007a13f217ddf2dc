SELECT key, version, due_at, fields, iif(?5, body, x'')
FROM records
WHERE collection = ?1 AND key >= ?2 AND key < ?3
ORDER BY key
LIMIT ?4
