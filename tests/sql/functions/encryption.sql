-- Every mode, for texts around the size of a block.
CREATE TABLE plain ENGINE = Memory AS SELECT left('The quick brown fox jumps over it', n) AS text, SHA256(toString(n % 2))::String AS key, MD5(text)::String AS iv FROM (SELECT arrayJoin([0, 5, 16, 33]) AS n);
SELECT hex(encrypt('aes-128-ecb', text, left(key, 16)) AS hidden), decrypt('aes-128-ecb', hidden, left(key, 16)) = text FROM plain;
--> 269B4B9D3BE61C87EB6C6716E614175E	1
--> 4BA6CA464155971A57E7C2EA7AFF4C50	1
--> 0CC340B49B1D5A8348BE11A97BE2EBBB269B4B9D3BE61C87EB6C6716E614175E	1
--> 2757CFE9777BB28F0BC8120B47837D3D4E02C812E7AE75F905205311BF2CAABDA4F0E943FF3ED545EFFD5074E8E5EE0C	1
SELECT hex(encrypt('aes-192-cbc', text, left(key, 24), iv) AS hidden), decrypt('aes-192-cbc', hidden, left(key, 24), iv) = text FROM plain;
--> B0FEFAC7B45663827AD70B0EE0295DC2	1
--> 7964F6F2193C8FBBA31D10B4A41ECAD6	1
--> 04EFDFB767FD9ABD7B0435E872A83386E5F615743152B5C4D3E9F8DB787A826B	1
--> A74C391E03A1492CB36B4BB6055A1CF6957F71D1ECB0C3391F859389A4208508658D46226886AC916CA15E5D738DDE5C	1
SELECT hex(encrypt('aes-256-cfb', text, key, iv) AS hidden), decrypt('aes-256-cfb', hidden, key, iv) = text FROM plain;
--> 	1
--> 268FF1789B	1
--> 116793DABF4ED95D957CDC9CCCEE3D86	1
--> 59EE80075A66E16B79273C9D3FB22CED91D1D6D65FF300207C95FC41090D5084BE	1
SELECT hex(encrypt('aes-128-cfb8', text, left(key, 16), iv) AS hidden), decrypt('aes-128-cfb8', hidden, left(key, 16), iv) = text FROM plain;
--> 	1
--> 5EB4153C7B	1
--> 5D5366EEE588E0F93F7890769919B46F	1
--> 43F8C8065CB416A1EE2AFC798AAEA459AF7A37912BEEFF8FE734A2A8BE5E32C275	1
SELECT hex(encrypt('aes-192-ofb', text, left(key, 24), iv) AS hidden), decrypt('aes-192-ofb', hidden, left(key, 24), iv) = text FROM plain;
--> 	1
--> 1D9C22CDAB	1
--> 3841250B5C1E318E054F1B2D25EA7D17	1
--> 0CC3CACC48F52B80CE2CDFDD9BCB570CC04ED8A043C40DC6850DCDFB3B997A2EA4	1
SELECT hex(encrypt('aes-256-ctr', text, key, iv) AS hidden), decrypt('aes-256-ctr', hidden, key, iv) = text FROM plain;
--> 	1
--> 268FF1789B	1
--> 116793DABF4ED95D957CDC9CCCEE3D86	1
--> 59EE80075A66E16B79273C9D3FB22CED239AD5BEFA639437E53714B33738BDF0CA	1
SELECT hex(encrypt('aes-128-gcm', text, left(key, 16), iv) AS hidden), decrypt('aes-128-gcm', hidden, left(key, 16), iv) = text FROM plain;
--> 9CC95C913EFA72680B4CC71DB3FA761F	1
--> B2D5BC868D50220FBF21150649BEA5923310ABEC1D	1
--> 123814090AF40A1CFC634AC3B65F3E767B4A307BACFFC4E0BEE7E856D800A7ED	1
--> 72BBD780C44B1960F038E1724062A5DDF4E0ADBBFD7A4DD0C36B783B7B072644FB7128A5ABAAAC8423AF7279B1D1A2494D	1

-- GCM takes an initialization vector of any length, and notices a change to the text or to the data beside it.
SELECT hex(encrypt('aes-256-gcm', 'text', SHA256('k'), left('twelve bytes and more', n), 'header')) FROM values('n UInt8', 1, 12, 21);
--> D0C764220FD2CC1D0C8257A5B858FC6F67797187
--> 75E976023EFA5463E7ED9E72061F2896B3290F1A
--> ED71C72C5B1AA9B7EBE3A1B5BEC43AE3272B8C72
WITH encrypt('aes-256-gcm', 'text', SHA256('k'), 'iv', 'header') AS hidden
SELECT tryDecrypt('aes-256-gcm', hidden, SHA256('k'), 'iv', header), tryDecrypt('aes-256-gcm', 'x' || hidden, SHA256('k'), 'iv', header) FROM values('header String', 'header', 'other');
--> text	\N
--> \N	\N
SELECT decrypt('aes-256-gcm', 'not a text that was encrypted', SHA256('k'), 'iv');
--! OPENSSL_ERROR at `decrypt('aes-256-gcm', '[HIDDEN]', [HIDDEN], '[HIDDEN]')`
SELECT decrypt('aes-128-cbc', 'short', MD5('k'));
--! OPENSSL_ERROR at `decrypt('aes-128-cbc', '[HIDDEN]', [HIDDEN])`

-- MySQL folds a long key and cuts a long vector, which OpenSSL refuses.
SELECT hex(aes_encrypt_mysql('aes-128-cbc', 'text', SHA256('k'), SHA1('iv')) AS hidden), aes_decrypt_mysql('aes-128-cbc', hidden, SHA256('k'), SHA1('iv'));
--> BCB4028CA2D7F990B8AB93A0EFE3D827	text
SELECT encrypt('aes-128-cbc', 'text', SHA256('k'));
--! BAD_ARGUMENTS at `encrypt('aes-128-cbc', '[HIDDEN]', [HIDDEN])`
SELECT encrypt('aes-128-cbc', 'text', MD5('k'), 'iv');
--! BAD_ARGUMENTS at `encrypt('aes-128-cbc', '[HIDDEN]', [HIDDEN], '[HIDDEN]')`
SELECT encrypt('rot13', 'text', MD5('k'));
--! BAD_ARGUMENTS at `encrypt('rot13', '[HIDDEN]', [HIDDEN])`

-- Addresses of one network stay in one network.
SET enable_ipcrypt = 1;
SELECT ipcryptEncrypt(address, MD5('k')) AS hidden, ipcryptDecrypt(hidden, MD5('k')) FROM values('address IPv4', '192.0.2.1', '192.0.2.2');
--> f6f4:5801:990d:6f83:a86a:4c41:6c42:5225	::ffff:192.0.2.1
--> 63cc:c43e:fc3d:127f:59a3:4b54:7c46:9543	::ffff:192.0.2.2
SELECT ipcryptPrefixEncrypt(address, SHA256('k')) AS hidden, ipcryptPrefixDecrypt(hidden, SHA256('k')) FROM values('address IPv4', '192.0.2.1', '192.0.2.2');
--> 112.184.43.229	192.0.2.1
--> 112.184.43.231	192.0.2.2
SELECT ipcryptPrefixEncrypt(address, lower(hex(SHA256('k')))) FROM values('address IPv6', '2001:db8::1', '2001:db8::2', '::ffff:192.0.2.1');
--> 4091:c17c:81df:467f:b1f3:3d3d:e991:e6e7
--> 4091:c17c:81df:467f:b1f3:3d3d:e991:e6e5
--> ::ffff:112.184.43.229

-- Unlike ClickHouse, which hides the whole rest of the call, only what may be secret is hidden from a statement's text.
CREATE VIEW revealed AS SELECT decrypt('aes-128-ecb', text, '0123456789abcdef') AS text FROM plain;
SELECT as_select FROM system.tables WHERE name = 'revealed';
--> SELECT decrypt(\'aes-128-ecb\', text, \'[HIDDEN]\') AS text FROM default.plain

-- Nor does a key show in a plan, in a column's default, or in the error of a constraint.
SELECT count(), countIf(explain LIKE '%0123%') FROM (EXPLAIN actions = 1 SELECT count() FROM plain WHERE encrypt('aes-128-ecb', text, '0123456789abcdef') > 'a') WHERE explain LIKE '%encrypt%';
--> 1	0
CREATE TABLE sealed (text String, code String DEFAULT encrypt('aes-128-ecb', text, '0123456789abcdef')) ENGINE = Memory;
SELECT default_expression FROM system.columns WHERE table = 'sealed' AND name = 'code';
--> encrypt(\'aes-128-ecb\', text, \'[HIDDEN]\')
