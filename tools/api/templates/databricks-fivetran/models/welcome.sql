-- A model is one query. `rocky run` stores its rows in a table named after the file,
-- and another model reads them with FROM welcome.
SELECT 1 AS id, 'Welcome to rocky' AS message
