@import dev.tarn.maintenance.check.StorageCheck
@import dev.tarn.console.Problem
@import dev.tarn.console.View
@import dev.tarn.console.catalog.SettingsPage
@import dev.tarn.storage.Location
@param View view
@param SettingsPage.Details page
!{var settings = page.catalog().settings();}
<form class="card" method="post">
  @template.part.csrf(view)
  <header><h2>Storage permissions</h2><button name="do" value="check">Check now</button></header>
  <div class="pad stack">
    @for(var finding : page.findings())
      @if(finding.state() == StorageCheck.State.USABLE)
        <p class="note good" role="status">Tarn can list, write and delete in <code>${finding.location().toString()}</code>.</p>
      @elseif(finding.state() == StorageCheck.State.EXISTS)
        <p class="note warn" role="status">The bucket of <code>${finding.location().toString()}</code> exists. Checking more takes a Google token, which this session lacks. In end-user mode, each user needs <code>roles/storage.objectUser</code> on it.</p>
      @else
        @template.part.problem(Problem.of(400, finding.problem(), finding.command()))
      @endif
    @else
      <p class="muted">The check lists, writes and deletes a small file in each location, and shows any grant that is missing.</p>
    @endfor
  </div>
</form>
@if(settings.defaultLocation().scheme() != Location.Scheme.FILE)
  <form class="card pad stack" method="post">
    @template.part.csrf(view)
    @template.catalog.mode(view.field("mode", settings.credentialMode().name()))
    <div class="actions"><button class="primary">Save mode</button></div>
  </form>
@endif
