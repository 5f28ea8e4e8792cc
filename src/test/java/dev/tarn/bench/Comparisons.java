package dev.tarn.bench;

import static dev.tarn.testing.Deployment.GOOGLE;

import com.google.common.base.Suppliers;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The parts that set Tarn against its peers. They share one start of each server. */
final class Comparisons implements AutoCloseable {
  /** Besides the workloads of {@code tarn bench}. */
  static final List<String> PARTS =
      List.of("gzip", "link", "default-writers", "busy-table", "slow-storage", "spread");

  private static final String ACCOUNT = "bench@test.iam.gserviceaccount.com";

  private final Plan plan;
  private final Map<String, String> store = store();
  private final PackagedTarn tarn;
  private final Lake disk;
  private final Optional<Baseline> baseline;

  Comparisons(Plan plan) {
    this.plan = plan.onSharedServers();
    tarn = new PackagedTarn("rates", plan.jvm());
    disk = tarn.newLocalLake();
    baseline =
        plan.baseline()
            ? Optional.of(new Baseline(TestPostgres.newDatabase(), store))
            : Optional.empty();
  }

  static Map<String, String> store() {
    return StoreIO.settings(GOOGLE.storageEndpoint(), GOOGLE.userToken(ACCOUNT));
  }

  void addTo(Report report) throws IOException {
    addWorkloads(report);
    RealisticLoads loads = new RealisticLoads(plan);
    if (plan.has("gzip")) {
      report.add(loads.gzipped(contenders(Baseline::compressing)));
    }
    if (plan.has("link")) {
      report.add(loads.overALink(contenders(Baseline::compressing)));
    }
    if (plan.has("default-writers")) {
      report.add(clientCommits(disk, "file://" + Scratch.folder()).defaultWriters());
    }
    Supplier<ClientCommits> onABucket = Suppliers.memoize(this::clientCommitsOnABucket);
    if (plan.has("slow-storage")) {
      report.add(onABucket.get().withoutConflicts());
    }
    if (plan.has("busy-table")) {
      report.add(onABucket.get().oneBusyTable());
    }
    // Last, so that no other part runs on the larger catalog.
    if (plan.has("spread")) {
      report.add(loads.spread(contenders(Baseline::plain), tarn));
    }
  }

  private void addWorkloads(Report report) throws IOException {
    // A null resource is allowed, and is not closed.
    try (PackagedTarn released = plan.has(Rates.RELEASED) ? PackagedTarn.released(plan) : null) {
      List<Contender> all = contenders(Baseline::plain);
      if (released != null) {
        all.add(released.serving(Rates.RELEASED, released.newLocalLake()));
      }
      // Loads come first, so that the memory that is reported is theirs.
      report.add(new Rates(plan, all).loads());
      report.add(new Rates(plan, all).writes());
    }
  }

  private List<Contender> contenders(Function<Baseline, Contender> port) {
    List<Contender> all = new ArrayList<>(List.of(tarn.serving("Tarn", disk)));
    baseline.map(port).ifPresent(all::add);
    return all;
  }

  private ClientCommits clientCommitsOnABucket() {
    Lake lake = tarn.newBucketLake();
    GOOGLE.grant(lake.id(), ACCOUNT, "roles/storage.objectUser");
    return clientCommits(lake, lake.location() + "/baseline");
  }

  private ClientCommits clientCommits(Lake lake, String baselineRoot) {
    List<Fleet> fleets =
        new ArrayList<>(List.of(new Fleet(tarn.serving("Tarn", lake), lake.location(), store)));
    baseline.ifPresent(server -> fleets.add(new Fleet(server.plain(), baselineRoot, store)));
    return ClientCommits.warmedUp(plan, fleets);
  }

  @Override
  public void close() {
    baseline.ifPresent(Baseline::close);
    tarn.close();
  }
}
