; Installs for the current user only. Silent: setup.exe /S /D=C:\folder, and uninstall.exe /S.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
    Target amd64-unicode ; Debian's NSIS has it, and 64-bit Wine can run it.
!else
    Target x86-unicode
!endif
@COMPRESSION@
RequestExecutionLevel user
ManifestDPIAware true

!include MUI2.nsh
!include LogicLib.nsh
!include WinVer.nsh
!include x64.nsh

!define RUNTIME "$INSTDIR\@RUNTIME@"
!define ICON "${RUNTIME}\ahmm.ico"
!define CLASSES "Software\Classes"
!define PROJECT_TYPE "AHMMStudio.Project"
!define SHARED_TYPE "AHMMStudio.RNA"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\@PACKAGE@"

Name "@NAME@"
OutFile "packed.exe"
InstallDir "$LOCALAPPDATA\Programs\@NAME@"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText "@NAME@ @VERSION@"
VIProductVersion "@VERSION@.0"
VIAddVersionKey ProductName "@NAME@"
VIAddVersionKey FileDescription "@NAME@ setup"
VIAddVersionKey FileVersion "@VERSION@"
VIAddVersionKey LegalCopyright "GNU General Public License, version 3 or later"

!define MUI_ICON "app\@RUNTIME@\ahmm.ico"
!define MUI_UNICON "app\@RUNTIME@\ahmm.ico"
!define MUI_LICENSEPAGE_BUTTON "$(^NextBtn)"
!define MUI_LICENSEPAGE_TEXT_BOTTOM "@NAME@ is free software. You need not accept this licence to use it."
!define MUI_FINISHPAGE_RUN "$INSTDIR\ahmm-gui.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "@NAME@ will be removed. Your projects, models and settings stay."
!insertmacro MUI_PAGE_LICENSE "app\@RUNTIME@\LICENSE.txt"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse REASON
    MessageBox MB_OK|MB_ICONSTOP "${REASON}" /SD IDOK
    SetErrorLevel 2
    Abort "${REASON}"
!macroend

; A running app holds Python's library, which then cannot be opened for writing.
!macro RemoveRuntime
    ${If} ${FileExists} "${RUNTIME}\@PYTHON_LIBRARY@"
        ClearErrors
        FileOpen $0 "${RUNTIME}\@PYTHON_LIBRARY@" a
        ${If} ${Errors}
            !insertmacro Refuse "@NAME@ is running. Close it and try again."
        ${EndIf}
        FileClose $0
    ${EndIf}
    RMDir /r "${RUNTIME}"
!macroend

!macro AddType TYPE DESCRIPTION
    WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "${DESCRIPTION}"
    WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "${ICON}"
    WriteRegStr HKCU "${CLASSES}\${TYPE}\Application" ApplicationName "@NAME@"
    WriteRegStr HKCU "${CLASSES}\${TYPE}\Application" ApplicationIcon "${ICON}"
    WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"$INSTDIR\ahmm-gui.exe" "%1"'
!macroend

!macro Offer SUFFIX
    WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${SHARED_TYPE}" ""
!macroend

!macro Withdraw SUFFIX
    DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${SHARED_TYPE}"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}"
!macroend

!macro ForSharedSuffixes ACTION
    @SHARED_SUFFIXES@
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        !insertmacro Refuse "@NAME@ needs 64-bit Windows 10 or later."
    ${EndIf}
FunctionEnd

Section
    StrLen $0 $INSTDIR
    ${If} $0 > @LONGEST_FOLDER@
        !insertmacro Refuse "Choose a folder whose path has at most @LONGEST_FOLDER@ characters."
    ${EndIf}
    !insertmacro RemoveRuntime ; Of an earlier version.
    SetOutPath $INSTDIR
    File /r "app\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath $PROFILE ; Where the shortcuts start.
    CreateDirectory $SMPROGRAMS
    CreateShortcut "$SMPROGRAMS\@NAME@.lnk" "$INSTDIR\ahmm-gui.exe" "" "${ICON}"
    CreateShortcut "$SMPROGRAMS\@NAME@ command prompt.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"'

    !insertmacro AddType "${PROJECT_TYPE}" "@NAME@ project"
    !insertmacro AddType "${SHARED_TYPE}" "RNA sequence or structure"
    WriteRegStr HKCU "${CLASSES}\@PROJECT_SUFFIX@" "" "${PROJECT_TYPE}"
    !insertmacro ForSharedSuffixes Offer
    !insertmacro AnnounceFileTypes

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "@NAME@"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "@VERSION@"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${ICON}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize @KIBIBYTES@
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

; Removes only what was installed: the user's files stay, even those saved in the app's folder.
Section Uninstall
    !insertmacro RemoveRuntime
    Delete "$INSTDIR\ahmm.exe"
    Delete "$INSTDIR\ahmm-gui.exe"
    Delete "$INSTDIR\uninstall.exe"
    RMDir $INSTDIR
    Delete "$SMPROGRAMS\@NAME@.lnk"
    Delete "$SMPROGRAMS\@NAME@ command prompt.lnk"

    DeleteRegKey HKCU "${CLASSES}\${PROJECT_TYPE}"
    DeleteRegKey HKCU "${CLASSES}\${SHARED_TYPE}"
    DeleteRegKey HKCU "${CLASSES}\@PROJECT_SUFFIX@"
    !insertmacro ForSharedSuffixes Withdraw
    !insertmacro AnnounceFileTypes
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
