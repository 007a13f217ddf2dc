-- Deletes the consumers of group ARGV[1] that hold nothing and have been idle for ARGV[2] ms.
-- As a script, so that none can receive a message between the check and its deletion.
for _, fields in ipairs(redis.call("XINFO", "CONSUMERS", KEYS[1], ARGV[1])) do
    local consumer = {}
    for index = 1, #fields, 2 do
        consumer[fields[index]] = fields[index + 1]
    end
    if consumer.pending == 0 and consumer.idle > tonumber(ARGV[2]) then
        redis.call("XGROUP", "DELCONSUMER", KEYS[1], ARGV[1], consumer.name)
    end
end
