package dev.tarn.table;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.db.Activation;
import dev.tarn.db.Database;
import org.apache.iceberg.exceptions.BadRequestException;

/** What a restored database refuses until someone has said that it is safe. */
public final class RestoreGuard {
  private RestoreGuard() {}

  /** A commit on a stale pointer would lose the commits that were made after the backup. */
  public static void requireSound(String action, Entry entry) {
    if (entry.flags().unsound()) {
      throw new BadRequestException(
          "Cannot %s %s: the database was restored or has failed over, and storage may hold later commits. Have an admin run: tarn check %s --catch-up",
          action, entry.name(), entry.catalog().name());
    }
  }

  /** For what makes Tarn or an engine delete files, which a copy's original may still need. */
  public static void requireMayDelete(String action, Entry entry, Database database) {
    requireSound(action, entry);
    requireActive(action, entry.name(), database);
  }

  public static void requireActive(String action, EntryName name, Database database) {
    if (!database.query(Activation::isActive)) {
      throw new BadRequestException(
          "Cannot %s %s: the database was restored from a backup, and its original may still need the files. Once that is out of use, have the administrator run: tarn activate",
          action, name);
    }
  }
}
