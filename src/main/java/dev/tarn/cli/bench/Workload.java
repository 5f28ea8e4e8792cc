package dev.tarn.cli.bench;

import com.google.common.base.Ascii;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What can be measured, and how each is set up. */
public enum Workload {
  LOAD_0,
  LOAD_1,
  LOAD_100,
  LOAD_1000,
  COMMIT,
  APPEND,
  APPEND_SHARED,
  CREATE,
  LIST;

  /** Iceberg's default. */
  private static final int METADATA_LOG = 100;

  /** Full from the start, so that the file does not grow while it is measured. */
  private static final int SHORT_METADATA_LOG = 10;

  private static final int PAGE_SIZE = 100;

  /** The workload needs manifests, and the benchmark cannot write to the catalog's storage. */
  static final class Unsupported extends RuntimeException {}

  public static Optional<Workload> named(String name) {
    return Arrays.stream(values()).filter(each -> each.toString().equals(name)).findFirst();
  }

  /** Takes a sandbox that no other workload uses. */
  public Trial prepare(Sandbox sandbox, int connections) {
    try (Wire wire = new Wire(sandbox.endpoint())) {
      return switch (this) {
        case LOAD_0 -> loads(sandbox, wire, 0, connections);
        case LOAD_1 -> loads(sandbox, wire, 1, connections);
        case LOAD_100 -> loads(sandbox, wire, 100, connections);
        case LOAD_1000 -> loads(sandbox, wire, 1000, connections);
        case COMMIT -> propertyCommits(sandbox, wire);
        case APPEND -> appends(sandbox, connections);
        case APPEND_SHARED -> sharedAppends(sandbox, wire, connections);
        case CREATE -> creates(sandbox, wire, connections);
        case LIST -> lists(sandbox, connections);
      };
    }
  }

  private static Trial loads(Sandbox sandbox, Wire wire, int snapshots, int connections) {
    SampleTable table = sandbox.create(wire, "t", METADATA_LOG);
    if (snapshots > 0) {
      new History(table).seed(wire, snapshots, METADATA_LOG);
    }
    return Trial.reading(sandbox, List.of(table.path()), connections);
  }

  private static Trial propertyCommits(Sandbox sandbox, Wire wire) {
    SampleTable table = sandbox.create(wire, "t", METADATA_LOG);
    AtomicLong value = new AtomicLong();
    Step commit = on -> on.send(table.setProperty(value.incrementAndGet()));
    return new Trial(sandbox, List.of(commit));
  }

  private static Trial appends(Sandbox sandbox, int writers) {
    return new Trial(
        sandbox,
        new Workers(sandbox.endpoint(), writers)
            .run((number, wire) -> new Appender(appendable(sandbox, wire, "t" + number), true)));
  }

  private static Trial sharedAppends(Sandbox sandbox, Wire wire, int writers) {
    History history = appendable(sandbox, wire, "t");
    return new Trial(
        sandbox, Stream.generate(() -> new Appender(history, false)).limit(writers).toList());
  }

  private static History appendable(Sandbox sandbox, Wire wire, String name) {
    return new History(sandbox.create(wire, name, SHORT_METADATA_LOG))
        .seed(wire, History.KEPT_SNAPSHOTS, SHORT_METADATA_LOG);
  }

  private static Trial creates(Sandbox sandbox, Wire wire, int connections) {
    // The first shows the sandbox where the files lie.
    sandbox.create(wire, "t", METADATA_LOG);
    AtomicLong count = new AtomicLong();
    Step create =
        on -> {
          String body = SampleData.createRequest("t" + count.incrementAndGet(), METADATA_LOG);
          return on.send(
              sandbox.endpoint().request("POST", sandbox.prefix() + sandbox.tables(), body));
        };
    return new Trial(sandbox, Collections.nCopies(connections, create));
  }

  private static Trial lists(Sandbox sandbox, int connections) {
    new Workers(sandbox.endpoint(), connections)
        .map(
            IntStream.rangeClosed(0, PAGE_SIZE).boxed().toList(),
            (number, wire) -> sandbox.create(wire, "t" + number, METADATA_LOG));
    String page = sandbox.tables() + "?pageToken=&pageSize=" + PAGE_SIZE;
    return Trial.reading(sandbox, List.of(page), connections);
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name()).replace('_', '-');
  }
}
