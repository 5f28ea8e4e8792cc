package dev.tarn.maintenance.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.reflect.Reflection;
import dev.tarn.faults.client.BucketIO;
import dev.tarn.testing.Lake;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;

/** What the steps of one run share: a catalog on both servers, the dice, and a log of events. */
final class Session {
  private final Servers servers;
  private final Multiset<String> tally;
  private final List<Lake> lakes;
  private final List<Catalog> clients;
  private final List<String> log = new ArrayList<>();
  private final List<String> brokenPromises = new ArrayList<>();
  private Random random = new Random(0);
  private String position = "the start";

  Session(Servers servers, Multiset<String> tally) {
    this.servers = servers;
    this.tally = tally;
    Lake lake = servers.both().get(0).newBucketLake();
    lakes = servers.both().stream().map(lake::on).toList();
    clients = lakes.stream().map(Session::client).toList();
  }

  /** Each step has its own dice, so that a race that ends differently shifts no later choice. */
  void begin(String step, long seed) {
    position = step;
    random = new Random(seed);
  }

  Random random() {
    return random;
  }

  int anyServer() {
    return random.nextInt(lakes.size());
  }

  Lake lake(int server) {
    return lakes.get(server);
  }

  Lake anyLake() {
    return pick(lakes);
  }

  Catalog anyClient() {
    return pick(clients);
  }

  void commit(ModelTable table, Write write, int server) {
    commit(table, write, server, () -> {});
  }

  private static Catalog client(Lake lake) {
    Map<String, String> settings = lake.clientSettings();
    settings.put("io-impl", BucketIO.class.getName());
    settings.put("rest-metrics-reporting-enabled", "false");
    settings.remove("header.X-Iceberg-Access-Delegation");
    return Lake.client(settings);
  }

  void commit(ModelTable table, Write write, int server, Runnable beforeSending) {
    Catalog client = clients.get(server);
    Table loaded = pausing(client.loadTable(Lake.name(table.name())), beforeSending);
    try {
      new Writer(lakes.get(server), client, loaded, table, random).commit(write);
      note(table, write.name());
    } catch (Writer.NotPossible e) {
      table.abortWrites();
    } catch (CommitFailedException
        | BadRequestException
        | ValidationException
        | NotFoundException
        | IllegalArgumentException e) {
      // Any other commit builds on a head, which the collector must leave alone.
      if (!write.needsOlderState()) {
        throw e;
      }
      note(table, write + " refused");
      log.add("  " + e.getMessage());
      table.abortWrites();
    }
  }

  /**
   * The table, but with work done once after its first commit is prepared and before it is sent.
   */
  private static Table pausing(Table table, Runnable work) {
    TableOperations real = ((HasTableOperations) table).operations();
    AtomicBoolean done = new AtomicBoolean();
    return new BaseTable(
        Reflection.newProxy(
            TableOperations.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("commit") && !done.getAndSet(true)) {
                work.run();
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }),
        table.name());
  }

  Writer writer(ModelTable table, int server) {
    Catalog client = clients.get(server);
    return new Writer(
        lakes.get(server), client, client.loadTable(Lake.name(table.name())), table, random);
  }

  Optional<String> maintain(ModelTable table, int server) {
    return servers.maintain(lakes.get(server), table.name(), table.policy());
  }

  /** A snapshot that expires too soon fails the run at its end, since a lost file says more. */
  void check(ModelTable table) {
    Set<Long> expired = table.check();
    if (!expired.isEmpty()) {
      brokenPromises.add("%s, %s: %s".formatted(position, table.name(), expired));
    }
  }

  void note(ModelTable table, String event) {
    tally.add(event);
    log.add("%s, %s: %s".formatted(position, table.name(), event));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void checkPromises() {
    assertThat(brokenPromises).as("snapshots that expired too soon").isEmpty();
  }

  String describe(Throwable failure) {
    return "at %s: %s%nFirst snapshot to expire too soon: %s%nLast events:%n%s"
        .formatted(
            position,
            failure,
            brokenPromises.stream().findFirst().orElse("none"),
            String.join("\n", log.subList(Math.max(0, log.size() - 25), log.size())));
  }
}
