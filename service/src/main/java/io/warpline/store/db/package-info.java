/** The database of records: its transactions and its schema, whether SQLite or PostgreSQL holds it. */
@NullMarked
package io.warpline.store.db;

import org.jspecify.annotations.NullMarked;
