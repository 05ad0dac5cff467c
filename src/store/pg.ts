// The only import of the driver, which has a script of its own so that a SQLite store does not pay for it.
export { Client, DatabaseError, escapeLiteral, types } from "pg";
