// The only import of the driver. It is bundled separately, so that a SQLite store does not have to load it.
export { Client, DatabaseError, escapeLiteral, types } from "pg";
