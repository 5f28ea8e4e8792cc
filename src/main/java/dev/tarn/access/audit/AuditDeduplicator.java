package dev.tarn.access.audit;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.access.Caller;
import dev.tarn.access.Resource;
import dev.tarn.concurrent.SharedLoads;
import dev.tarn.db.Database;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Audits events that are as frequent as loads. Each distinct event is recorded once an hour,
 * however often it recurs.
 */
public final class AuditDeduplicator {
  private static final Logger LOG = LoggerFactory.getLogger(AuditDeduplicator.class);

  private record Use(String member, String action, UUID resource, Object variant) {}

  private final Database database;
  private final SharedLoads<Use, Boolean> recorded =
      new SharedLoads<>(
          Caffeine.newBuilder()
              .initialCapacity(1024)
              .maximumSize(50_000)
              .expireAfterWrite(Duration.ofHours(1))
              .buildAsync());

  public AuditDeduplicator(Database database) {
    this.database = database;
  }

  public void record(Caller caller, String action, Resource resource) {
    record(caller, action, resource, "", () -> "");
  }

  /**
   * Events that differ in their variant, such as the credential that was vended, are recorded
   * separately. A secondary region cannot write to the database, so there the event goes to the
   * log.
   */
  public void record(
      Caller caller, String action, Resource resource, Object variant, Supplier<String> detail) {
    var unused =
        recorded.get(
            new Use(caller.member(), action, resource.id(), variant),
            first -> {
              if (database.isPrimary()) {
                database.transact(
                    sql -> AuditDao.record(sql, caller, action, resource, detail.get()));
              } else {
                LOG.info("audit: {} {} {} {}", caller, action, resource.name(), detail.get());
              }
              return true;
            });
  }
}
