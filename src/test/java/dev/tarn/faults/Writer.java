package dev.tarn.faults;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

import dev.tarn.faults.check.Action;
import dev.tarn.faults.check.History.Commit;
import dev.tarn.faults.check.Outcome;
import dev.tarn.faults.client.BucketIO;
import dev.tarn.faults.client.Client;
import dev.tarn.faults.client.IcebergClient;
import dev.tarn.faults.cluster.Call;
import dev.tarn.faults.cluster.Cluster;
import dev.tarn.faults.cluster.Gateway;
import dev.tarn.faults.cluster.Injector;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.OldClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** One client with an account and a gateway of its own, which notes how each call ended. */
final class Writer implements AutoCloseable {
  /** Without it, a writer would use up its steps in one outage. */
  private static final Duration PAUSE_IN_OUTAGE = Duration.ofMillis(100);

  private final boolean old;
  private final Client client;
  private final Gateway gateway;
  private final Tally tally;
  private final String version;
  private final String member;

  Writer(boolean old, Lake lake, Cluster cluster, Injector injector, Tally tally) {
    this.old = old;
    this.tally = tally;
    client = old ? OldClient.instantiate(Client.class, IcebergClient.class) : new IcebergClient();
    gateway = new Gateway(cluster, action -> injector.spring(old, action));
    Deployment.Account account = lake.server().newAccount();
    member = account.member();
    lake.server().grant(lake.prefix(), "editor", member);
    Map<String, String> settings = lake.as(account.secret()).clientSettings();
    settings.replaceAll((key, value) -> value.replace(lake.server().url(), gateway.url()));
    settings.remove("header.X-Iceberg-Access-Delegation");
    settings.put("io-impl", BucketIO.class.getName());
    settings.put("token-refresh-enabled", "false");
    settings.put("rest.client.max-retries", "3");
    // The gateway takes every POST for a commit.
    settings.put("rest-metrics-reporting-enabled", "false");
    version = use(connecting -> connecting.connect(settings));
  }

  Commit commit(Action action, String mark, List<String> tables, int tarn, Consumer<Client> work) {
    Call call = gateway.begin(action, tarn);
    long start = System.nanoTime();
    Outcome outcome =
        attempt(
                calling -> {
                  work.accept(calling);
                  return Outcome.ACKNOWLEDGED;
                })
            .orElseGet(call::outcomeOnTheWire);
    // Iceberg 1.9 sends no idempotency key, so only a snapshot's id tells Tarn that it is a resend.
    int blind = old && action != Action.APPEND ? call.resends() : 0;
    Commit commit =
        new Commit(action, mark, tables, outcome, start, System.nanoTime(), member, blind);
    tally.committed(version, commit, call.resends() > 0);
    if (outcome == Outcome.UNKNOWN) {
      sleepUninterruptibly(PAUSE_IN_OUTAGE);
    }
    return commit;
  }

  Optional<Client.View> load(String table, int tarn) {
    gateway.begin(Action.LOAD, tarn);
    return attempt(loading -> loading.load(table));
  }

  void forgetTables() {
    client.forget();
  }

  private <T> Optional<T> attempt(Function<Client, T> work) {
    try {
      return Optional.of(use(work));
    } catch (RuntimeException e) {
      tally.threw(e);
      return Optional.empty();
    }
  }

  private <T> T use(Function<Client, T> work) {
    return old ? OldClient.call(() -> work.apply(client)) : work.apply(client);
  }

  @Override
  public void close() throws IOException {
    client.close();
    gateway.close();
  }
}
