\echo Use "CREATE EXTENSION optimizer" to load this file. \quit

GRANT USAGE ON SCHEMA optimizer TO PUBLIC;
