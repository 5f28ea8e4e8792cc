package dev.tarn.faults;

import com.google.common.collect.Maps;
import dev.tarn.faults.check.Action;
import dev.tarn.faults.check.History;
import dev.tarn.faults.check.History.Commit;
import dev.tarn.faults.check.History.Inspection;
import dev.tarn.faults.check.History.Load;
import dev.tarn.faults.check.Outcome;
import dev.tarn.faults.client.Client;
import dev.tarn.faults.client.Marks;
import dev.tarn.testing.Scratch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The short life of two tables, which two writers share through different Tarn processes. Tarn
 * maintains one of the two and rebases its appends, and a crowd of further writers appends to it.
 */
final class Round {
  private static final int APPENDS_IN_CROWD = 2;

  /**
   * @param expirable acknowledged appends, oldest first: nobody can still be resending them
   * @param pointers every metadata file that a load has named, unless Tarn may delete them
   */
  private record Table(
      String name, boolean maintained, Deque<String> expirable, Set<String> pointers) {
    Table(String name, boolean maintained) {
      this(name, maintained, new ConcurrentLinkedDeque<>(), ConcurrentHashMap.newKeySet());
    }
  }

  private final Queue<Commit> commits = new ConcurrentLinkedQueue<>();
  private final Queue<Load> loads = new ConcurrentLinkedQueue<>();

  private final List<Table> tables;
  private final Table plain;
  private final Table maintained;
  private final List<Player> players;
  private final List<Player> crowd = new ArrayList<>();
  private final Maintenance maintenance;
  private final Tally tally;

  /** The first two writers follow scripts, and the others are the crowd. */
  Round(long seed, int number, List<Writer> writers, Maintenance maintenance, Tally tally) {
    this.maintenance = maintenance;
    this.tally = tally;
    Random random = new Random(seed * 1_000_003 + number);
    int kept = number / 2 % 2;
    tables =
        List.of(new Table("r" + number + "a", kept == 0), new Table("r" + number + "b", kept == 1));
    maintained = tables.get(kept);
    plain = tables.get(1 - kept);
    int tarn = random.nextInt(2);
    boolean even = number % 2 == 0;
    players =
        List.of(
            new Player(0, writers.get(0), tarn, Step.script(random, 0, even)),
            new Player(1, writers.get(1), 1 - tarn, Step.script(random, 1, !even)));
    List<Step> appends =
        Collections.nCopies(APPENDS_IN_CROWD, new Step(Action.APPEND, kept, false));
    for (int i = 2; i < writers.size(); i++) {
      // Only appends that wait in one process can share a metadata file.
      crowd.add(new Player(i, writers.get(i), i == 2 ? 1 - tarn : tarn, appends));
    }
  }

  History play(Inspector inspector) {
    List<Player> all = Stream.concat(players.stream(), crowd.stream()).toList();
    if (players.stream().allMatch(Player::create)) {
      Scratch.inParallel(all.size(), index -> all.get(index).followScript());
    }
    List<Inspection> inspections =
        tables.stream()
            .map(table -> inspector.inspect(table.name(), table.maintained(), table.pointers()))
            .toList();
    List<String> names = tables.stream().map(Table::name).toList();
    players.stream().filter(player -> inspector.exists(player.own().name())).forEach(Player::drop);
    Set<String> undropped = names.stream().filter(inspector::exists).collect(Collectors.toSet());
    names.forEach(inspector::deleteFiles);
    all.forEach(player -> player.writer.forgetTables());
    return new History(
        List.copyOf(commits),
        List.copyOf(loads),
        inspections,
        undropped,
        Maps.toMap(names, inspector::log));
  }

  /** A writer's part in this round. */
  private final class Player {
    private final int index;
    private final Writer writer;
    private final int tarn;
    private final List<Step> script;

    Player(int index, Writer writer, int tarn, List<Step> script) {
      this.index = index;
      this.writer = writer;
      this.tarn = tarn;
      this.script = script;
    }

    Table own() {
      return tables.get(index);
    }

    boolean create() {
      String name = own().name();
      return commit(
          Action.CREATE,
          "created",
          name,
          client -> client.create(name, "created", own().maintained()));
    }

    void drop() {
      String name = own().name();
      commit(Action.DROP, "dropped", name, client -> client.drop(name));
    }

    Player followScript() {
      for (int i = 0; i < script.size(); i++) {
        Step step = script.get(i);
        // A table's clean-up is left either to its writers or to Tarn.
        Table table =
            switch (step.action()) {
              case EXPIRE -> plain;
              case MAINTAIN -> maintained;
              default -> tables.get(step.table());
            };
        take(step, table, "w" + index + "s" + i);
      }
      return this;
    }

    private void take(Step step, Table table, String mark) {
      String name = table.name();
      switch (step.action()) {
        case LOAD -> load(table);
        case MAINTAIN -> maintenance.request(name, tarn);
        case SET_PROPERTY ->
            commit(Action.SET_PROPERTY, mark, name, client -> client.setProperty(name, mark));
        case APPEND -> {
          if (commit(
              Action.APPEND,
              mark,
              name,
              client -> tally.saw(Tally.REBASED, client.append(name, mark) ? 1 : 0))) {
            table.expirable().add(mark);
          }
        }
        case TAG -> {
          // The oldest is the next to expire, so that the two race.
          String target =
              step.variant() ? table.expirable().peekFirst() : table.expirable().peekLast();
          if (target != null) {
            commit(Action.TAG, mark, name, client -> client.tag(name, mark, target));
          }
        }
        case EXPIRE -> {
          String target = table.expirable().size() > 1 ? table.expirable().poll() : null;
          if (target != null) {
            commit(Action.EXPIRE, target, name, client -> client.expire(name, target));
          }
        }
        case TRANSACTION -> {
          String other = tables.get(1 - step.table()).name();
          commit(
              Action.TRANSACTION,
              mark,
              List.of(name, other),
              client -> client.transact(name, other, mark, step.variant()));
        }
        case RENAME ->
            commit(Action.RENAME, Marks.newName(name), name, client -> client.rename(name));
        case CREATE, DROP -> throw new IllegalArgumentException("Not for a script: " + step);
      }
    }

    private void load(Table table) {
      long start = System.nanoTime();
      Optional<Client.View> view = writer.load(table.name(), tarn);
      long end = System.nanoTime();
      view.ifPresent(
          seen -> {
            loads.add(
                new Load(
                    table.name(), seen.marks(), seen.snapshots(), seen.sequence(), start, end));
            if (!table.maintained()) {
              table.pointers().add(seen.pointer());
            }
          });
    }

    private boolean commit(Action action, String mark, String table, Consumer<Client> work) {
      return commit(action, mark, List.of(table), work);
    }

    /** Returns whether it was acknowledged. */
    private boolean commit(Action action, String mark, List<String> to, Consumer<Client> work) {
      Commit commit = writer.commit(action, mark, to, tarn, work);
      commits.add(commit);
      return commit.outcome() == Outcome.ACKNOWLEDGED;
    }
  }
}
