package dev.tarn.db;

import dev.tarn.concurrent.Threads;

/**
 * A write, or after a failover any request, in a region that is not the primary one, or cannot be
 * sure that it still is. Nothing was applied.
 */
public final class NotPrimaryException extends RuntimeException implements Threads.Expected {
  NotPrimaryException(String own, RegionRow row) {
    super(reason(own, row));
  }

  private static String reason(String own, RegionRow row) {
    if (!own.equals(row.primary()) && !row.primary().isEmpty()) {
      return "This server is not in the primary region, %s. Send this request there."
          .formatted(row.primary());
    }
    return row.standby()
        ? "This server's database is a standby, and takes no writes until it is promoted."
        : unconfirmed(own);
  }

  static String unconfirmed(String own) {
    return "Region %1$s has not heard from its peer since it restarted or lost its database, and the peer may have taken over. If you know that it has not, run: tarn catalogs failover CATALOG --primary-replica %1$s"
        .formatted(own);
  }
}
