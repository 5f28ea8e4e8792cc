package dev.tarn.db;

import org.jdbi.v3.core.Handle;

/**
 * Whether this database may delete files. A restored one may be a copy whose original still serves
 * the same tables, so it waits for {@code tarn activate}.
 */
public final class Activation {
  private Activation() {}

  public static boolean isActive(Handle sql) {
    return sql.select("select active from activation").mapTo(Boolean.class).one();
  }
}
