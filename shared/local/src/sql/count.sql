SELECT count(*)
FROM records
WHERE collection = ?1 AND key >= ?2 AND key < ?3
