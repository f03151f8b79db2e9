#pragma once

#include "app/explorer/document.h"

#include <QSettings>

namespace pga::explorer {

/// What the user has said of each kernel's file: that it may run, and with which arguments.
class KnownKernels {
public:
    explicit KnownKernels(QSettings& settings)
        : m_settings(settings)
    {
    }

    /// A bundled one always may.
    bool mayRun(const Source& source) const;
    /// From now on, in every window.
    void allow(const Source& source);
    /// For as long as this window is open. Naming a file on the command line says no more than that.
    void allowForNow(const Source& source) { m_named << keyOf(source); }

    /// The options with the last answers for this file, unless they have arguments or a function already.
    LoadOptions withAnswers(const Source& source, LoadOptions options) const;
    void keepAnswers(const Source& source, const LoadOptions& options);

private:
    static QString keyOf(const Source& source);

    QSettings& m_settings;
    QStringList m_named;
};

} // namespace pga::explorer
