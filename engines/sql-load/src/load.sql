-- Adds the orders up to $until that the warehouse does not have yet.
INSERT INTO warehouse.orders
SELECT DISTINCT id, day, cents
FROM raw.orders
WHERE day <= $until
  AND id NOT IN (SELECT id FROM warehouse.orders);

SELECT * FROM warehouse.orders;
