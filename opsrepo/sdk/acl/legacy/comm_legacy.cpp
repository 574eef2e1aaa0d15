// Stands in for the toolkit's closed libophost_comm_legacy.so, which operators open by name.
//
// It has no tiler. What it does not export, callers take as "no answer". The arguments are not declared, as none is read.
extern "C" {

// There is no cache of tilings, so there is nothing to prepare.
bool LegacyTilingPrepareForOpCache() { return true; }
bool LegacyTilingParsePrepareForOpCache() { return true; }

// The knowledge base is empty, and 1 means that it has no such entry.
unsigned LegacyQueryBank() { return 1; }

// These choose between an Ascend C kernel and a closed one of the toolkit's. Here there is only the former.
bool LegacyMmCheckHitV3Shape() { return true; }
bool LegacyBmmCheckHitV3Shape() { return true; }
}
