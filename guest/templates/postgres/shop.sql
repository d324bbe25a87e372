-- Everything here is generated: addresses are under .example, telephone numbers are in the range
-- kept for fiction, and the keys open nothing.
ALTER ROLE postgres PASSWORD 'postgres';
CREATE ROLE shop LOGIN PASSWORD 'spring-harbour-41';
CREATE DATABASE shop OWNER shop;
\connect shop
SET ROLE shop;

CREATE TABLE customers (
  id integer PRIMARY KEY,
  username text NOT NULL,
  email text NOT NULL,
  phone text NOT NULL,
  password_hash text NOT NULL,
  created_at timestamp NOT NULL
);
INSERT INTO customers
SELECT n, username, username || '@mail.example', '+1-202-555-01' || lpad((n % 100)::text, 2, '0'),
       md5('password' || n), timestamp '2021-01-04' + n * interval '37 hours 11 minutes'
FROM generate_series(1, 500) AS n,
     LATERAL (SELECT (ARRAY['amber', 'brisk', 'calm', 'dusty', 'early', 'frosty', 'green'])[n % 7 + 1]
                  || (ARRAY['heron', 'otter', 'maple', 'comet', 'pebble'])[n % 5 + 1]
                  || n AS username) AS made;

CREATE TABLE orders (
  id integer PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES customers,
  total numeric(8, 2) NOT NULL,
  card_last4 text NOT NULL,
  status text NOT NULL,
  placed_at timestamp NOT NULL
);
INSERT INTO orders
SELECT n, n * 137 % 500 + 1, (n * 7919 % 24000 + 499) / 100.0, lpad((n * 137 % 500 * 19)::text, 4, '0'),
       (ARRAY['shipped', 'shipped', 'paid', 'refunded'])[n % 4 + 1],
       timestamp '2023-03-01' + n * interval '5 hours 43 minutes'
FROM generate_series(1, 2000) AS n;

CREATE TABLE api_keys (service text PRIMARY KEY, secret text NOT NULL);
INSERT INTO api_keys
SELECT service, 'key_' || md5('shop' || service)
FROM unnest(ARRAY['payments', 'mail', 'shipping', 'backups']) AS service;

ANALYZE customers, orders, api_keys;
