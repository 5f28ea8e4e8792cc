package dev.tarn.server;

import com.google.common.base.Suppliers;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.tarn.catalog.CatalogName;
import dev.tarn.db.Database;
import dev.tarn.maintenance.check.InventoryDao;
import dev.tarn.maintenance.health.Health;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jdbi.v3.core.JdbiException;

/** The metrics that no one part of the server records as it works. */
final class Metrics implements Runnable {
  private final MeterRegistry registry;
  private final Database database;
  private final Health health;
  private final MultiGauge nearLimit;
  private final MultiGauge findings;
  private final Supplier<Boolean> bindJvm;

  Metrics(MeterRegistry registry, Database database, Health health) {
    this.health = health;
    this.registry = registry;
    this.database = database;
    this.nearLimit =
        MultiGauge.builder("tarn.tables.near.limit")
            .description("Tables past 80% of max-metadata-bytes")
            .register(registry);
    this.findings =
        MultiGauge.builder("tarn.health.tables")
            .description("Tables with a kind of health finding")
            .register(registry);
    pool("active", HikariPoolMXBean::getActiveConnections);
    pool("idle", HikariPoolMXBean::getIdleConnections);
    pool("waiting", HikariPoolMXBean::getThreadsAwaitingConnection);
    // On the first scrape, since JMX is slow to load.
    this.bindJvm =
        Suppliers.memoize(
            () -> {
              new JvmMemoryMetrics().bindTo(registry);
              return true;
            });
  }

  private void pool(String state, ToIntFunction<HikariPoolMXBean> count) {
    Gauge.builder("tarn.pool.connections", () -> count.applyAsInt(database.poolState()))
        .tag("state", state)
        .register(registry);
  }

  private static MultiGauge.Row<?> row(Health.Count count) {
    String catalog = new CatalogName(count.project(), count.catalog()).toString();
    return MultiGauge.Row.of(
        Tags.of("catalog", catalog, "kind", count.kind().name()), count.tables());
  }

  /** Brings the figures up to date for a scrape. */
  @Override
  public void run() {
    var unused = bindJvm.get();
    try {
      nearLimit.register(
          database.query(InventoryDao::nearLimit).entrySet().stream()
              .<MultiGauge.Row<?>>map(
                  catalog ->
                      MultiGauge.Row.of(Tags.of("catalog", catalog.getKey()), catalog.getValue()))
              .toList(),
          /* overwrite= */ true);
      findings.register(
          health.counts().stream().<MultiGauge.Row<?>>map(Metrics::row).toList(),
          /* overwrite= */ true);
    } catch (JdbiException outage) {
      // The other metrics matter most just then.
    }
  }
}
