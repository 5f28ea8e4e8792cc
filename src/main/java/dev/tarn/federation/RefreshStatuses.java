package dev.tarn.federation;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Catalog;
import dev.tarn.db.Database;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * Keeps each federated catalog's last result where every process sees it, without a write for each
 * load.
 */
public final class RefreshStatuses {
  private record Saved(long catalogVersion, int code) {}

  private final Database database;
  private final Cache<UUID, Saved> saved =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(10)).build();

  public RefreshStatuses(Database database) {
    this.database = database;
  }

  void note(Catalog catalog, RefreshStatus status) {
    Saved now = new Saved(catalog.version(), status.code());
    if (!now.equals(saved.getIfPresent(catalog.id())) && database.isPrimary()) {
      saved.put(catalog.id(), now);
      database.transact(sql -> RefreshStatusDao.save(sql, catalog, status));
    }
  }

  /**
   * For a catalog that the caller has been given. Empty if it is not federated, or its remote has
   * not been called.
   */
  public Optional<RefreshStatus> of(Catalog catalog) {
    return catalog.settings().federation() == null
        ? Optional.empty()
        : database.query(sql -> RefreshStatusDao.find(sql, catalog));
  }
}
