SELECT version
FROM records
WHERE collection = ?1 AND key = ?2
